// A chart over the run's time, which zooms with the Gantt chart and shows the map's time.
import {multiples, roundStep, timeMarks, timeStep} from './axis.js';
import {axisWith, chartCanvas, drawChart, lineKey} from './chart.js';
import {clamp, html, rem} from './dom.js';
import {joined, showTime} from './format.js';
import {brush, COLOURS, mix, showLegend} from './paint.js';
import {areTooFine, outline, stepAt, timesToDraw} from './run_steps.js';
import {addTooltip, pointIn} from './tooltip.js';

export const DASHED = [6, 4];
const MERGES = {mean: 'mean', max: 'highest', min: 'lowest'};

const paleOf = colour => mix(colour, COLOURS.white, 0.68);

// A label that the page's edge would cut is left out.
export const marksInView = (run, view, scale) =>
  timeMarks(
    view.from / run.ticksPerS,
    view.to / run.ticksPerS,
    (scale.right - scale.left) / (0.5 * rem()),
  ).map(({at, label}) => {
    const x = scale.x(at * run.ticksPerS);
    const isCut = x + 0.27 * rem() * label.length > scale.width;
    return {at: at * run.ticksPerS, x, label: isCut ? '' : label};
  });

// Gives the charts in `plots` a cursor at the map's time. A drag zooms, and a click sets that time.
export function followView(plots, view) {
  const [cursor, range] = ['cursor', 'range'].map(kind => html('div', {class: `over ${kind}`}));
  let start = null;
  const ends = event => [start, pointIn(plots, event)[0]].sort((a, b) => a - b);
  const cancel = () => {
    start = null;
    range.hidden = true;
  };
  const placeCursor = () => {
    cursor.hidden = view.time < view.from || view.time > view.to;
    cursor.style.left = `${view.scale(plots.clientWidth).x(view.time) - 1}px`;
  };
  cancel();
  plots.append(cursor, range);
  view.zoomListeners.push(placeCursor);
  view.timeListeners.push(placeCursor);
  plots.addEventListener('pointerdown', event => {
    if (event.button === 0) start = pointIn(plots, event)[0];
  });
  window.addEventListener('pointermove', event => {
    if (start === null) return;
    const [left, right] = ends(event).map(x => clamp(x, 0, plots.clientWidth));
    range.hidden = false;
    Object.assign(range.style, {left: `${left}px`, width: `${right - left}px`});
  });
  window.addEventListener('pointercancel', cancel);
  window.addEventListener('pointerup', event => {
    if (start === null) return;
    const [left, right] = ends(event);
    const {time} = view.scale(plots.clientWidth);
    cancel();
    // The lists beside the map change their length, and the chart must not move under the pointer.
    const {top} = plots.getBoundingClientRect();
    if (right - left > 5) view.show(time(left), time(right));
    else view.setTime(time(left));
    window.scrollBy(0, plots.getBoundingClientRect().top - top);
  });
}

// From zero to a round number above the lines. One that lies far above a target goes off the top,
// so that the target stays apart from zero.
function valueAxis({show, whole, lines, isCount}, outlines, left) {
  const highestOf = some => some.reduce((most, {y}) => (y > most ? y : most), 0);
  const target = highestOf(outlines.filter((_, i) => lines[i].isTarget).flat());
  const highest = Math.min(highestOf(outlines.flat()), 4 * target || Infinity);
  const top = whole || highest || 1;
  const round = (show === showTime ? timeStep : roundStep)(top / 4);
  const step = whole ? whole / 4 : Math.max(round, isCount ? 1 : 0);
  const max = Math.ceil(top / step - 1e-9) * step;
  const marks = multiples(step, 0, max).map(at => ({at, label: show(at)}));
  return axisWith(marks, {
    min: 0,
    max,
    ticks: {autoSkip: false},
    afterFit: axis => (axis.width = left),
  });
}

// Chart.js stacks by x, which fails on steps, since each x comes twice.
function pileUp(outlines) {
  outlines.slice(1).forEach((points, below) => {
    points.forEach((point, i) => (point.y += outlines[below][i].y));
  });
}

function drawLines(canvas, run, view, chart) {
  const scale = view.scale(canvas.parentNode.clientWidth);
  const most = Math.ceil(scale.width / 3);
  const {lines, isStacked} = chart;
  const outlines = lines.map(({steps, way = 'mean'}) =>
    outline(steps, timesToDraw(isStacked ? lines.map(it => it.steps) : [steps], view, most), way),
  );
  if (isStacked) pileUp(outlines);
  const datasets = lines.map(({name, colour, isFilled, dash}, i) => ({
    label: name,
    data: outlines[i],
    order: -i,
    borderColor: colour,
    borderDash: dash,
    backgroundColor: paleOf(colour),
    fill: isStacked && i > 0 ? '-1' : Boolean(isFilled) && 'origin',
  }));
  const x = axisWith(marksInView(run, view, scale), {
    min: view.from,
    max: view.to,
    ticks: {autoSkip: false},
    afterFit: axis => Object.assign(axis, {paddingLeft: 0, paddingRight: 0}),
  });
  drawChart(canvas, 9.5 * rem(), {
    data: {datasets},
    options: {
      parsing: false,
      layout: {padding: {right: scale.width - scale.right}},
      elements: {point: {radius: 0}, line: {borderWidth: 1.75, borderJoinStyle: 'round'}},
      scales: {x, y: valueAxis(chart, outlines, scale.left)},
    },
  });
  return lines.find(({steps}) => steps.merged || areTooFine(steps, view, most));
}

// A value that stands for a longer span says so.
function describeLine(run, {name, steps, show}, time) {
  const at = stepAt(steps, time);
  const {times, values, merged} = steps;
  const length = run.showLength((at + 1 < times.length ? times[at + 1] : run.end) - times[at]);
  const span = merged && at >= 0 && `(${MERGES[merged]} over ${length})`;
  return joined(' ', [`${name}: ${show(values[at])}`, span]);
}

// A run may have dozens of charts, so those out of sight are drawn after the others, one at a time.
function drawSoon(node, draw) {
  let timer = 0;
  return () => {
    const {top, bottom} = node.getBoundingClientRect();
    clearTimeout(timer);
    if (bottom > 0 && top < window.innerHeight) draw();
    else timer = setTimeout(draw, 0);
  };
}

// A chart is {title, show, lines}. It may have an `id`, a `note`, a `whole` that its axis ends at,
// and its own way to `describe` a time. A line is {name, steps, colour}, and the `way` they merge.
export function addTimeChart(plots, run, view, chart) {
  const lines = chart.lines.filter(line => line && line.steps);
  const canvas = chartCanvas(`${chart.title} over time`, {id: chart.id});
  const [legend, note] = [html('ul', {class: 'legend'}), html('span', {class: 'hint'})];
  const title = html('div', {}, html('h3', {}, chart.title), note);
  plots.append(
    html('div', {class: 'chart'}, html('div', {class: 'heading'}, title, legend), canvas),
  );
  showLegend(
    legend,
    lines.map(({name, colour, isFilled, dash}) => [
      isFilled ? brush(paleOf(colour)) : lineKey(colour, dash),
      name,
    ]),
    1.6,
  );
  const describe =
    chart.describe ||
    (time => [
      `At ${run.showWhen(time)}`,
      ...lines.map(line => describeLine(run, {show: chart.show, ...line}, time)),
    ]);
  addTooltip(canvas, x => describe(Math.round(view.scale(plots.clientWidth).time(x))));
  view.zoomListeners.push(
    drawSoon(canvas, () => {
      const merged = drawLines(canvas, run, view, {...chart, lines});
      const merging = merged && `each step is the ${MERGES[merged.way || 'mean']} of its span`;
      note.textContent = joined('; ', [chart.note, merging]);
    }),
  );
}
