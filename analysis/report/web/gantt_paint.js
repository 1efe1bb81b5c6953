// Draws the Gantt chart. Waits are thinner than runs, and each reason has a pattern of its own.
import {clamp} from './dom.js';
import {tellApart} from './format.js';
import {brush, COLOURS, mix} from './paint.js';
import {faultTitle, waitKind} from './run_text.js';

const RUNNING = brush(COLOURS.blue);
const LOST = brush(COLOURS.red, 'falling');
const UNDETECTED = brush(COLOURS.ink);
const RULE = brush(COLOURS.grid);
const FAULT_BACKGROUND = brush('#fdf4ec');
const WAITS = new Map([
  ['capacity', [brush(COLOURS.orange), 'too few chips']],
  ['fragmentation', [brush(COLOURS.purple, 'rising', '#5c2447'), 'fragmentation']],
  ['queue', [brush('#b4bdc7'), 'behind other jobs']],
  ['reservation', [brush('#c4e4f7', 'upright', '#1d5f88'), 'a reservation']],
  ['links', [brush(COLOURS.green, 'dots'), 'failed links']],
  ['policy', [brush('#8a5a00', 'falling'), "the policy's choice"]],
  ['quota', [brush('#f6d9a0', 'rising', '#8a5a00'), 'its quota']],
  ['power', [brush(COLOURS.yellow, 'upright', COLOURS.ink), 'the power cap']],
  ['various', [brush('#dcd27a', 'dots', '#7a7120'), 'various reasons']],
]);
const OTHER_WAIT = [brush(COLOURS.slate, 'upright'), 'another reason'];
const FAULT_BRUSHES = {
  fail: brush(COLOURS.ink),
  repair: brush(COLOURS.green),
  drain: brush('#66727f'),
};
const OTHER_FAULT = brush(mix(COLOURS.red, COLOURS.ink, 0.15));

const cross = (painter, x, y, reach) => {
  painter.cross(x, y, reach, COLOURS.white, reach + 0.5);
  painter.cross(x, y, reach, COLOURS.ink, reach / 2);
};
const wedge = (painter, x, y, reach) => painter.wedge(x, y, reach, COLOURS.ink, COLOURS.white);
const ring = (painter, x, y, reach) => painter.circle(x, y, reach, COLOURS.white, COLOURS.ink, 2.5);
const MARKS = {broke: cross, evicted: wedge, moved: wedge, rejected: ring};

export class GanttPainter {
  constructor(run) {
    this.run = run;
    this.waitStyles = new Map(); // by template
  }

  styleOf(wait) {
    const template = this.run.textRefs.firsts[wait.reason];
    const known = this.waitStyles.get(template);
    if (known) return known;
    this.waitStyles.set(template, WAITS.get(waitKind(this.run, wait)) || OTHER_WAIT);
    return this.waitStyles.get(template);
  }

  // Only what this run has.
  legend() {
    const {attempts} = this.run;
    const endings = new Set();
    for (const {waits, ending} of attempts) {
      endings.add(ending);
      for (let i = 0; i < waits.length; i++) this.styleOf(waits[i]);
    }
    const used = new Set(this.waitStyles.values());
    const mark = draw => (painter, side) => draw(painter, 0.8 * side, side / 2, side / 4);
    const has = (...some) => some.some(ending => endings.has(ending));
    return [
      [RUNNING, 'running'],
      ...[...WAITS.values(), OTHER_WAIT]
        .filter(style => used.has(style))
        .map(([style, meaning]) => [style, `wait: ${meaning}`]),
      attempts.some(attempt => attempt.lost > 0) && [LOST, 'work lost'],
      attempts.some(attempt => attempt.free > attempt.stop) && [UNDETECTED, 'broken, undetected'],
      has('broke') && [mark(cross), 'broke'],
      has('evicted', 'moved') && [mark(wedge), 'evicted or moved'],
      has('rejected') && [mark(ring), 'rejected'],
    ].filter(Boolean);
  }

  // A wide bar stops a pixel short, to stand apart from the next.
  span(from, to, top, bottom, style) {
    if (to < this.view.from || from > this.view.to) return;
    const [left, right] = [this.scale.x(from), this.scale.x(to)];
    this.painter.box(left, top, right - (right - left > 4 ? 1 : 0), bottom, style);
  }

  label(from, to, y, height, textOf) {
    const left = this.scale.x(from) + 5;
    const room = this.scale.x(to) - left - 8;
    if (height >= this.letterHeight && room > 24) this.labels.push({text: textOf(), left, y, room});
  }

  paintJob(job, top, bottom, isNamed) {
    const inset = bottom - top >= 8 ? Math.round((bottom - top) / 4) : 0;
    const middle = (top + bottom) / 2;
    for (const {waits, ran, start, stop, free, lost, ending} of job.attempts) {
      for (const wait of waits)
        this.span(wait.from, wait.to, top + inset, bottom - inset, this.styleOf(wait)[0]);
      if (ran) this.span(start, stop, top, bottom, RUNNING);
      if (lost > 0) this.span(stop - lost, stop, top, bottom, LOST);
      if (free > stop) this.span(stop, free, top, bottom, UNDETECTED);
      if (ran && !isNamed)
        this.label(start, stop - lost, middle, bottom - top, () => this.run.text(job.name));
      if (MARKS[ending] && stop >= this.view.from && stop <= this.view.to) {
        this.marks.push({
          draw: MARKS[ending],
          x: this.scale.x(stop),
          y: middle,
          height: bottom - top,
        });
      }
    }
  }

  paintFault(fault, top, bottom) {
    const least = (2 * this.view.span) / (this.scale.right - this.scale.left);
    this.span(
      fault.from,
      Math.max(fault.to, fault.from + least),
      top,
      bottom,
      FAULT_BRUSHES[fault.kind] || OTHER_FAULT,
    );
    this.label(fault.from, fault.to, (top + bottom) / 2, bottom - top, () =>
      faultTitle(this.run, fault),
    );
  }

  paintBand(band) {
    band.lanes.forEach((lane, i) => {
      const top = band.top + i * band.laneHeight;
      const bottom = top + band.laneHeight - (band.laneHeight > 2 ? 1 : 0);
      for (const item of lane) {
        if (band.isFaults) this.paintFault(item, top, bottom);
        else
          this.paintJob(
            item,
            top,
            bottom,
            lane.length === 1 && band.label === this.run.text(item.name),
          );
      }
    });
  }

  paintBandLabels(bands, line) {
    const {painter, scale} = this;
    const names = bands.map(band => band.label);
    const fits = name => painter.fits(name, scale.left - 10);
    const shortened = names.map(name => (fits(name) ? name : null));
    for (let most = Math.ceil(scale.left / 5); most > 2 && shortened.includes(null); most--) {
      tellApart(names, most).forEach((name, i) => {
        if (shortened[i] === null && fits(name)) shortened[i] = name;
      });
    }
    bands.forEach((band, i) =>
      painter.text(shortened[i] || '', scale.left - 8, band.top + line / 2, {
        colour: COLOURS.ink,
        align: 'right',
      }),
    );
  }

  paint(painter, {bands, bottom}, {view, scale, timeMarks, line}) {
    Object.assign(this, {painter, view, scale, labels: [], marks: [], letterHeight: 0.75 * line});
    for (const band of bands) {
      if (band.isFaults)
        painter.box(0, band.top - 3, scale.right, band.top + band.height + 3, FAULT_BACKGROUND);
      painter.box(0, band.top + band.height + 3, scale.right, band.top + band.height + 4, RULE);
    }
    for (const {x} of timeMarks) painter.box(x, line, x + 1, bottom, RULE);
    bands.forEach(band => this.paintBand(band));
    painter.flush();

    for (const {x, label} of timeMarks) painter.text(label, x, line / 2, {align: 'center'});
    this.paintBandLabels(bands, line);
    for (const {text, left, y, room} of this.labels) {
      if (room > 6 * line || painter.fits(text, room))
        painter.text(text, left, y, {colour: COLOURS.white, room});
    }
    // A great many marks would only hide the bars.
    for (const {draw, x, y, height} of this.marks.length <= 200 ? this.marks : []) {
      draw(painter, x, y, clamp(height / 3, 2.5, line / 4));
    }
  }
}
