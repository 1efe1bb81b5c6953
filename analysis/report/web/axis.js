// Round values to mark on an axis.
import {showInstant} from './format.js';

const HOUR = 3600;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
const CLOCK_STEPS = [
  ...[1, 2, 5, 10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map(minutes => 60 * minutes),
  ...[1, 2, 3, 6, 12].map(hours => HOUR * hours),
  ...[1, 2, 5, 10, 20, 30, 60, 120].map(days => DAY * days),
];

// The least of 1, 2 or 5 times a power of ten that is no less.
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find(factor => factor * power >= least * (1 - 1e-9));
}

export function timeStep(least) {
  if (least < 1) return roundStep(least);
  return CLOCK_STEPS.find(step => step >= least) || YEAR * roundStep(Math.max(1, least / YEAR));
}

export function multiples(step, from, to) {
  const first = Math.ceil(from / step - 1e-9);
  const count = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({length: Math.min(count, 100)}, (_, i) => (first + i) * step + 0);
}

// Each is {at, label}. `letters` is how many letters would fill the axis.
export function timeMarks(fromS, toS, letters) {
  for (let count = 12; ; count--) {
    const step = timeStep((toS - fromS) / count);
    const marks = multiples(step, fromS, toS).map(at => ({at, label: showInstant(at, step)}));
    const longest = Math.max(0, ...marks.map(mark => mark.label.length));
    if (count === 1 || ((longest + 3) * (toS - fromS)) / step <= letters) return marks;
  }
}
