// The map of the pod, and the lists beside it.
import {byId, fill, hint, html, lineHeight, onKeys, rem, shortList} from './dom.js';
import {counted, joined, showCount} from './format.js';
import {colourJobs} from './map_colours.js';
import {isTurned, layOutMap} from './map_layout.js';
import {jobStyle, mapLegend, paintMap} from './map_paint.js';
import {MapState} from './map_state.js';
import {Painter, showLegend, swatch} from './paint.js';
import {describeHits, faultTitle, showEffect, waitKind} from './run_text.js';
import {addTooltip, highlight} from './tooltip.js';

const listIfAny = (heading, items, ...rest) =>
  items.length > 0 && shortList(heading, items, ...rest);

const nameAndNote = (name, note) => [
  html('span', {class: 'name'}, name),
  html('span', {class: 'muted'}, note),
];

class PodMap {
  constructor(run, view) {
    Object.assign(this, {run, view, canvas: byId('map'), chosenJob: null, chosenChip: -1});
  }

  layOut() {
    const {fleet} = this.run;
    const pod = fleet.pods[byId('pod-shown').valueAsNumber];
    const isLarger = byId('larger').checked;
    this.layout = layOutMap(fleet, pod ? [pod] : fleet.pods, {
      width: this.canvas.clientWidth,
      height: (isLarger ? 190 : 35) * rem(),
      line: lineHeight(),
    });
    byId('size-choice').hidden = this.layout.isLargest && !isLarger;
    this.chosenChip = -1;
  }

  paint() {
    const painter = new Painter(this.canvas, this.canvas.clientWidth, this.layout.height);
    const tinted = paintMap(painter, this.layout, this.state, this.chosenJob);
    showLegend(byId('map-legend'), mapLegend(this.run, tinted));
  }

  update() {
    this.state = new MapState(this.run, this.view.time);
    colourJobs(this.layout, this.state);
    if (!this.state.running.some(({job}) => job === this.chosenJob)) this.chosenJob = null;
    this.paint();
    this.list();
  }

  // Choosing a job fades the others, so that no one need match colours.
  jobButton(attempt) {
    const {job, stop} = attempt;
    const button = html(
      'button',
      {'aria-pressed': job === this.chosenJob},
      swatch(jobStyle(job).plain),
      nameAndNote(
        this.run.text(job.name),
        stop <= this.state.at ? 'broken' : counted(this.run.sizeOf(attempt), 'chip'),
      ),
    );
    button.addEventListener('click', () => {
      this.chosenJob = this.chosenJob === job ? null : job;
      for (const it of byId('moment').querySelectorAll('button')) {
        it.setAttribute('aria-pressed', it === button && this.chosenJob !== null);
      }
      this.paint();
    });
    return button;
  }

  list() {
    const {run, state} = this;
    const held = state.holder.reduce((count, holder) => count + (holder >= 0), 0);
    const reasonOf = attempt =>
      waitKind(
        run,
        attempt.waits.find(wait => wait.to > state.at),
      );
    const isBroken = attempt => attempt.stop <= state.at;
    const isSevere = fault => fault.kind === 'fail';
    const isNew = fault => fault.from === state.at;
    const faults = [...new Set([...state.faults, ...run.faults.filter(isNew)])];
    fill(
      byId('moment'),
      html('h3', {}, `${showCount(held)} of ${counted(run.fleet.chips, 'chip')} held`),
      listIfAny(
        'Running',
        [...state.running].sort((a, b) => isBroken(b) - isBroken(a) || b.job.size - a.job.size),
        8,
        it => this.jobButton(it),
      ),
      listIfAny(this.view.isSampled ? 'Among those waiting' : 'Waiting', state.waiting, 4, it =>
        nameAndNote(run.text(it.job.name), reasonOf(it)),
      ),
      listIfAny(
        'Faults',
        faults.sort((a, b) => isNew(b) - isNew(a) || isSevere(b) - isSevere(a) || b.from - a.from),
        4,
        fault => html('div', {}, faultTitle(run, fault), describeHits(run, fault).map(hint)),
      ),
    );
  }

  describe(chip) {
    const {run, state} = this;
    const jobs = state
      .jobsOn(chip)
      .map(
        attempt =>
          `${run.text(attempt.job.name)}, ${attempt.stop <= state.at ? 'broken ' : ''}on ` +
          counted(run.sizeOf(attempt), 'chip'),
      );
    const faults = state
      .faultsOn(chip)
      .map(
        ([fault, port]) =>
          `${port ? `Its +${port} link` : 'Chip'} ${showEffect(fault)} ` +
          `(${run.text(fault.name || fault.target)})`,
      );
    return [
      run.fleet.describeChip(chip),
      ...(jobs.length > 0 ? jobs.slice(0, 8) : ['No job']),
      ...faults.slice(0, 8),
    ];
  }

  // The chip that `distance` puts nearest, if any is within `limit`.
  nearest(x, y, distance, limit) {
    const {first, end, xs, ys} = this.layout;
    let found = -1;
    for (let chip = first; chip < end; chip++) {
      const far = distance(xs[chip] - x, ys[chip] - y);
      if (far < limit) [found, limit] = [chip, far];
    }
    return found;
  }

  describeAt(x, y) {
    const half = this.layout.cell / 2;
    const chip = this.nearest(
      x - half,
      y - half,
      (dx, dy) => Math.max(Math.abs(dx), Math.abs(dy)),
      half + 2,
    );
    return chip >= 0 && this.describe(chip);
  }

  move(right, down) {
    const {xs, ys, cell, first} = this.layout;
    const from = this.chosenChip;
    const ahead = (dx, dy) => {
      const along = dx * right + dy * down;
      return along > 0 ? along + 10 * Math.abs(dx * down + dy * right) : Infinity;
    };
    const next = from < 0 ? first : this.nearest(xs[from], ys[from], ahead, Infinity);
    const chip = (this.chosenChip = next < 0 ? from : next);
    highlight(
      this.canvas,
      byId('map-frame'),
      {left: xs[chip], top: ys[chip], width: cell, height: cell},
      this.describe(chip),
    );
  }
}

function explainMap({pods}) {
  const has = test => pods.some(test);
  return joined(' ', [
    has(pod => pod.grid[1] > 1 && !isTurned(pod.grid)) && 'x runs across, and y down.',
    has(pod => isTurned(pod.grid)) && 'Where y is much the longer, it runs across.',
    has(pod => pod.kind.fabric === 'ocs') && 'Gaps part the cubes.',
    has(pod => pod.kind.fabric === 'switch') && 'On a switch, each block is a host.',
    'Point at a chip, or use the arrow keys, for its details.',
  ]);
}

// Returns what lays the map out afresh.
export function setUpMap(run, view) {
  const map = new PodMap(run, view);
  const {pods} = run.fleet;
  const redraw = () => {
    map.layOut();
    map.update();
  };
  byId('pod-shown').max = pods.length - 1;
  byId('pod-choice').hidden = pods.length === 1;
  byId('pod-shown').addEventListener('input', redraw);
  byId('larger').addEventListener('change', redraw);
  fill(byId('map-hint'), explainMap(run.fleet));
  view.timeListeners.push(() => map.layout && map.update());
  addTooltip(map.canvas, (x, y) => map.describeAt(x, y));
  onKeys(map.canvas, {
    ArrowLeft: () => map.move(-1, 0),
    ArrowRight: () => map.move(1, 0),
    ArrowUp: () => map.move(0, -1),
    ArrowDown: () => map.move(0, 1),
  });
  return redraw;
}
