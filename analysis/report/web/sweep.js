// The page of a sweep or a plan.
import {chartCanvas, dropChart} from './chart.js';
import {
  addTo,
  bestOf,
  breakable,
  byId,
  clamp,
  drawToFit,
  fill,
  hint,
  html,
  onKeys,
  options,
  rem,
  strong,
  table,
  verdict,
} from './dom.js';
import {showEntries} from './entries.js';
import {counted, showCount, showPercent} from './format.js';
import {showLimits} from './metrics.js';
import {showLegend} from './paint.js';
import {showAnswer} from './plan_answer.js';
import {showCostAgainstTarget} from './plan_cost.js';
import {drawPlot, MAX_SERIES, seriesKey, TARGET_KEY} from './plot.js';
import {kneeFor, wantsLog} from './plot_scales.js';
import {hasRange, showInterval, showRange, showTarget, Sweep} from './sweep_data.js';
import {addTooltip, showTooltip} from './tooltip.js';

const MAX_ROWS = 200;
const NO_SETTING = {path: '', labels: [''], positions: [null], stride: 0};

function showVerdict(word) {
  if (word === 'unsure') return strong('? unsure');
  return word === 'dearer' ? word : word && verdict(word === 'met', word, word);
}

function verdictCell(sweep, point) {
  const {verdict: word, starved, firstMisses} = sweep.points[point];
  return [
    showVerdict(word),
    ...(word === 'dearer' ? [] : sweep.missesAt(point).map(text => hint(breakable(text)))),
    ...firstMisses.map(path => hint(['first in ', breakable(path)])),
    starved > 0 && hint(`${counted(starved, 'job')} starved`),
  ];
}

function intervalCell(value, show) {
  return [
    show(value.mean),
    hasRange(value) && hint(showRange(value, show)),
    value.coverage && hint(value.coverage),
  ];
}

// One setting runs across, one may give a curve for each value, and the rest are held at a value.
class Curves {
  constructor(sweep) {
    const {settings} = sweep;
    const isNumeric = setting =>
      setting.positions.every(Number.isFinite) && setting.labels.length > 1;
    const last = settings[settings.length - 1] || NO_SETTING;
    const answer = [...sweep.answers].find(point => point >= 0) || 0;
    this.sweep = sweep;
    this.across =
      sweep.searches.length > 0 ? last : [...settings].reverse().find(isNumeric) || last;
    this.split = this.splits()[0] || NO_SETTING;
    this.held = new Map(
      settings.map(it => [it, Math.floor(answer / it.stride) % it.labels.length]),
    );
    this.dots = new Map();
  }

  splits() {
    return this.sweep.settings.filter(it => it !== this.across && it.labels.length <= MAX_SERIES);
  }

  // Of each curve, the points in the order of the setting's values.
  pointsInView() {
    const {across, split} = this;
    const base = [...this.held].reduce(
      (sum, [it, value]) => sum + (it === across || it === split ? 0 : value * it.stride),
      0,
    );
    return split.labels.map((_, s) =>
      across.labels.map((__, i) => base + s * split.stride + i * across.stride),
    );
  }

  showControls() {
    const {settings} = this.sweep;
    const choice = (label, names, chosen, choose) => {
      const select = options(html('select', {'data-for': label}), names);
      select.value = chosen;
      select.addEventListener('change', () => {
        choose(Number(select.value));
        if (this.split === this.across) this.split = this.splits()[0] || NO_SETTING;
        this.showControls();
        this.draw();
        [...byId('settings').querySelectorAll('select')]
          .find(it => it.dataset.for === label)
          .focus();
      });
      return html('label', {}, `${label} `, select);
    };
    const splits = [NO_SETTING, ...this.splits()];
    fill(
      byId('settings'),
      settings.length < 2
        ? []
        : [
            choice(
              'Across',
              settings.map(it => it.path),
              settings.indexOf(this.across),
              i => (this.across = settings[i]),
            ),
            choice(
              'Curves by',
              splits.map(it => it.path || 'nothing'),
              splits.indexOf(this.split),
              i => (this.split = splits[i]),
            ),
            ...settings
              .filter(it => it !== this.across && it !== this.split)
              .map(it => choice(it.path, it.labels, this.held.get(it), i => this.held.set(it, i))),
          ],
    );
  }

  series(metric) {
    return this.pointsInView().map(points =>
      points.map(point => ({
        ...metric.at(point),
        point,
        metric,
        isAnswer: this.sweep.answers.has(point),
      })),
    );
  }

  wantsLog(metric) {
    return wantsLog(this.series(metric).flat());
  }

  // What a reader must know of the plot of this metric.
  notesOn(metric) {
    const dots = this.series(metric).flat();
    const limits = new Set(dots.map(dot => showLimits(dot, metric.show)).filter(Boolean));
    const target = limits.size > 1 ? 'differs by point' : [...limits][0];
    const perRun = dots.find(dot => dot.limits && dot.limits.chance);
    return [
      target && showLegend(html('ul', {class: 'legend'}), [[TARGET_KEY, `target: ${target}`]], 2.4),
      perRun &&
        hint(`The target is on each run, not on this mean: ${showTarget(perRun, metric.show)}.`),
      dots.some(dot => dot.coverage) && hint('A hollow mark is a mean over only some of its runs.'),
      !dots.some(dot => Number.isFinite(dot.mean)) && hint('No run has this figure.'),
    ];
  }

  plot(node, metric, isLog, height) {
    const series = this.series(metric);
    const knee = isLog ? kneeFor(series.flat()) : 0;
    this.dots.set(node, drawPlot(node, {series, setting: this.across, metric, knee, height}));
  }

  describe(dot) {
    const {replications, verdict: word, reason} = this.sweep.points[dot.point];
    return [
      this.sweep.describe(dot.point),
      `${dot.metric.name}: ${showInterval(dot, dot.metric.show)}`,
      `${counted(replications, 'replication')}${word ? `; the point is ${word}` : ''}`,
      ...this.sweep.missesAt(dot.point),
      reason,
    ];
  }

  addTooltips(node) {
    addTooltip(node, (x, y) => {
      const distance = dot => Math.hypot(dot.x - x, (dot.y - y) / 3);
      const dots = this.dots.get(node);
      return dots.length > 0 && this.describe(bestOf(dots, dot => -distance(dot)));
    });
  }

  showTable(chosen) {
    const {sweep} = this;
    const metrics = [...new Set([chosen, ...sweep.shown, sweep.chance])].filter(Boolean);
    const points =
      sweep.points.length <= MAX_ROWS ? [...sweep.points.keys()] : this.pointsInView().flat();
    const rows = points.slice(0, MAX_ROWS).map(point => ({
      kind: sweep.answers.has(point) ? 'chosen' : undefined,
      cells: [
        ...sweep.settings.map(setting => sweep.valueAt(point, setting)),
        [
          showCount(sweep.points[point].replications),
          sweep.points[point].isImprecise && hint('not precise'),
        ],
        verdictCell(sweep, point),
        ...metrics.map(metric => intervalCell(metric.at(point), metric.show)),
      ],
    }));
    fill(
      byId('point-table'),
      table(
        [
          ...sweep.settings.map(setting => [breakable(setting.path), 'text']),
          ['Runs'],
          [sweep.chance ? 'Verdict' : '', sweep.chance ? 'left' : undefined],
          ...metrics.map(metric => [metric === sweep.chance ? 'Chance' : breakable(metric.name)]),
        ],
        rows,
      ),
      rows.length < sweep.points.length &&
        hint(`points.csv has all ${showCount(sweep.points.length)} points.`),
    );
  }

  draw() {
    const {sweep, split} = this;
    const chosen = sweep.metrics[byId('metric').value];
    const others = sweep.leading.filter(metric => metric !== chosen).slice(0, 6);
    [...this.dots.keys()].forEach(dropChart);
    this.dots.clear();
    fill(byId('chosen-title'), chosen.name);
    fill(byId('chosen-notes'), this.notesOn(chosen));
    const keys = split.labels.map((label, s) => [seriesKey(s), `${split.path} = ${label}`]);
    showLegend(byId('series'), split === NO_SETTING ? [] : keys, 2.4);
    this.plot(byId('chosen'), chosen, byId('log').checked, 24 * rem());

    const nodes = others.map(metric => chartCanvas(metric.name));
    fill(
      byId('multiples'),
      others.map((metric, i) =>
        html('section', {}, html('h3', {}, metric.name), nodes[i], this.notesOn(metric)),
      ),
    );
    others.forEach((metric, i) => {
      this.plot(nodes[i], metric, this.wantsLog(metric), 13 * rem());
      this.addTooltips(nodes[i]);
    });
    this.showTable(chosen);
  }
}

function setUpCurves(sweep) {
  const curves = new Curves(sweep);
  const node = byId('chosen');
  const choose = () => {
    byId('log').checked = curves.wantsLog(sweep.metrics[byId('metric').value]);
  };
  let current = -1;
  const move = side => () => {
    const dots = curves.dots.get(node);
    current = clamp(current + side, 0, dots.length - 1);
    if (dots.length > 0)
      showTooltip(node, dots[current].x, dots[current].y, curves.describe(dots[current]));
  };
  options(
    byId('metric'),
    sweep.metrics.map(metric => metric.name),
  );
  byId('metric').addEventListener('change', choose);
  for (const id of ['metric', 'log']) byId(id).addEventListener('change', () => curves.draw());
  onKeys(node, {ArrowLeft: move(-1), ArrowUp: move(-1), ArrowRight: move(1), ArrowDown: move(1)});
  curves.addTooltips(node);
  curves.showControls();
  choose();
  drawToFit(() => curves.draw());
}

// Returns what names a point.
export function showSweep(data) {
  const sweep = new Sweep(data);
  if (data.kind === 'plan') {
    showAnswer(sweep);
    showCostAgainstTarget(sweep);
  }
  if (sweep.metrics.length > 0) {
    showEntries(sweep);
    addTo('curves');
    addTo('points');
    const confidence = showPercent(data.confidence);
    fill(
      byId('curves-hint'),
      `A mark is the mean of its runs, and its bar the ${confidence} interval.`,
      sweep.expected.length > 0 && ' The shaded side of a target misses it.',
      [...sweep.answers].some(point => point >= 0) && ' A ring is an answer.',
      sweep.shown.some(({name}) => name.includes('.*.')) &&
        " The mean of a * is that of each run's worst entry.",
    );
    setUpCurves(sweep);
  }
  return point => sweep.describe(point);
}
