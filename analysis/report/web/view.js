// What the charts and the map share: the span of time in view, and the map's time.
import {clamp, rem} from './dom.js';

const SLIDER_LEVEL = 10;

export class View {
  constructor(run) {
    this.end = run.end;
    this.from = 0;
    this.to = Math.max(run.end, 1);
    this.time = 0;
    this.zoomListeners = [];
    this.timeListeners = [];

    // If the page had to leave things out, the map is whole only at some evenly spaced times. The
    // time then moves among those `stops`, of which the slider's `steps` may be only some.
    const {runs, faults, places} = run.sampling;
    const levels = Math.min(runs.levels, faults.levels, places.levels);
    const level = levels > 0 ? levels - 1 : SLIDER_LEVEL;
    this.isSampled = !(runs.whole && faults.whole && places.whole);
    this.isWholeAtStops = levels > 0;
    this.steps = 2 ** Math.min(level, SLIDER_LEVEL);
    this.stops = 2 ** Math.min(level, 18);
  }

  get span() {
    return this.to - this.from;
  }

  setTime(time) {
    const stop = Math.round((time / Math.max(this.end, 1)) * this.stops);
    const wanted = this.isSampled ? Math.floor((stop * this.end) / this.stops) : Math.round(time);
    this.time = clamp(wanted, 0, this.end);
    this.timeListeners.forEach(listen => listen());
  }

  show(from, to) {
    const all = Math.max(this.end, 1);
    const span = clamp(to - from, Math.min(all, 100), all);
    this.from = clamp((from + to - span) / 2, 0, all - span);
    this.to = this.from + span;
    this.zoomListeners.forEach(listen => listen());
  }

  // About the map's time, if that is in view.
  zoom(factor) {
    const pivot =
      this.time >= this.from && this.time <= this.to ? this.time : this.from + this.span / 2;
    this.show(pivot - (pivot - this.from) * factor, pivot + (this.to - pivot) * factor);
  }

  // Shows a job or a fault with some room around it, and puts the map at its start or at `time`.
  jumpTo({from, to}, time = from) {
    const margin = (to - from) / 10 || Math.min(this.span, this.end / 50) / 2;
    this.show(from - margin, to + margin);
    this.setTime(time);
  }

  pan(share) {
    this.show(this.from + share * this.span, this.to + share * this.span);
  }

  // Between times and the pixels of a chart so wide.
  scale(width) {
    const left = Math.round(Math.min(9.5 * rem(), width / 4));
    const right = width - Math.round(1.5 * rem());
    const {from, span} = this;
    return {
      left,
      right,
      width,
      x: time => left + clamp((time - from) / span, 0, 1) * (right - left),
      time: x => from + clamp((x - left) / (right - left), 0, 1) * span,
    };
  }
}
