// The Gantt chart, and the zooming that it shares with the charts below it.
import {byId, clamp, fill, lineHeight, onKeys} from './dom.js';
import {counted} from './format.js';
import {layOutGantt} from './gantt_layout.js';
import {GanttPainter} from './gantt_paint.js';
import {Painter, showLegend} from './paint.js';
import {describeFault, describeJob} from './run_text.js';
import {followView, marksInView} from './time_chart.js';
import {addTooltip, hideTooltip, highlight} from './tooltip.js';

class Gantt {
  constructor(run, view) {
    Object.assign(this, {run, view, canvas: byId('gantt'), chosen: null});
    Object.assign(this, {jobs: run.jobs, faults: run.faults});
    this.ganttPainter = new GanttPainter(run);
  }

  draw() {
    const {run, view, canvas, jobs} = this;
    const line = lineHeight();
    const scale = (this.scale = view.scale(canvas.clientWidth));
    const layout = layOutGantt(run, view, {
      jobs,
      faults: this.faults,
      grouping: byId('grouping').value,
      top: line,
      line,
    });
    this.bands = layout.bands;
    this.ganttPainter.paint(new Painter(canvas, canvas.clientWidth, layout.bottom), layout, {
      view,
      scale,
      line,
      timeMarks: marksInView(run, view, scale),
    });
    byId('gantt-frame').hidden = true;

    const count = jobs.reduce((sum, job) => sum + (job.to >= view.from && job.from <= view.to), 0);
    const isThinned = this.bands.some(band => band.stride > 1);
    fill(
      byId('gantt-hint'),
      `${counted(count, 'job')} in view`,
      isThinned ? ', too many at once to draw them all: search to find one.' : '.',
    );
  }

  // Shows only these.
  narrow({jobs, faults}) {
    Object.assign(this, {jobs, faults});
    this.draw();
  }

  describe({band, item}, time) {
    return band.isFaults ? describeFault(this.run, item) : describeJob(this.run, item, time);
  }

  barAt(x, y) {
    const band = this.bands.find(it => y >= it.top && y < it.top + it.height);
    const lane =
      band && x >= this.scale.left - 4 && band.lanes[Math.floor((y - band.top) / band.laneHeight)];
    const within = slack => it =>
      this.scale.x(it.from) - slack <= x && x <= this.scale.x(it.to) + slack;
    const item = lane && (lane.find(within(0)) || lane.find(within(4)) || lane.find(within(12)));
    return item && {band, item};
  }

  // Band by band, and in order of time within each.
  choose(step) {
    const bars = this.bands.flatMap(band =>
      band.lanes
        .flatMap((lane, i) => lane.map(item => ({band, item, top: band.top + i * band.laneHeight})))
        .sort((a, b) => a.item.from - b.item.from),
    );
    const current = bars.findIndex(bar => bar.item === this.chosen);
    const next = current < 0 ? bars.findIndex(bar => !bar.band.isFaults) : current + step;
    const bar = bars[clamp(next, 0, bars.length - 1)];
    if (!bar) return;
    this.chosen = bar.item;
    const left = this.scale.x(bar.item.from);
    highlight(
      this.canvas,
      byId('gantt-frame'),
      {left, top: bar.top, width: this.scale.x(bar.item.to) - left, height: bar.band.laneHeight},
      this.describe(bar, this.view.from),
    );
  }

  zoomToChosen() {
    if (!this.chosen) return;
    this.view.jumpTo(this.chosen);
    this.choose(0);
  }
}

// Returns what narrows it to some jobs and faults.
export function setUpGantt(run, view) {
  const gantt = new Gantt(run, view);
  const [zoomIn, zoomOut, showAll] = [
    () => view.zoom(1 / 3),
    () => view.zoom(3),
    () => view.show(0, run.end),
  ];
  showLegend(byId('gantt-legend'), gantt.ganttPainter.legend(), 1.6);
  view.zoomListeners.push(hideTooltip, () => gantt.draw());
  byId('grouping').addEventListener('change', () => gantt.draw());
  byId('zoom-in').addEventListener('click', zoomIn);
  byId('zoom-out').addEventListener('click', zoomOut);
  byId('zoom-all').addEventListener('click', showAll);
  followView(byId('plots'), view);
  addTooltip(gantt.canvas, (x, y) => {
    const bar = gantt.barAt(x, y);
    return bar && gantt.describe(bar, gantt.scale.time(x));
  });
  onKeys(gantt.canvas, {
    ArrowDown: () => gantt.choose(1),
    ArrowUp: () => gantt.choose(-1),
    Enter: () => gantt.zoomToChosen(),
    ArrowLeft: () => view.pan(-0.2),
    ArrowRight: () => view.pan(0.2),
    '+': zoomIn,
    '=': zoomIn,
    '-': zoomOut,
    0: showAll,
  });
  return found => gantt.narrow(found);
}
