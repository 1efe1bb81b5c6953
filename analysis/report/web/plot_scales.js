// The two axes of a study's plot.
import {multiples, roundStep, timeStep} from './axis.js';
import {printable} from './dom.js';
import {tellApart} from './format.js';

const LOG_TIMES = [
  1e-9,
  1e-6,
  1e-3,
  0.01,
  0.1,
  1,
  10,
  60,
  600,
  3600,
  6 * 3600,
  86400,
  10 * 86400,
  100 * 86400,
  ...[1, 10, 100].map(years => years * 365 * 86400),
];
const POWERS = Array.from({length: 40}, (_, i) => 10 ** (i - 12));

// Chip time and energy are marked in round chip-hours and watt-hours.
const markSizeOf = unit => (unit === 'chip time' || unit === 'energy' ? 3600 : 1);

// Drops each mark that would crowd the last one kept.
function thinned(marks, gapOf) {
  const kept = [];
  for (const mark of marks) {
    const last = kept[kept.length - 1];
    if (!last || Math.abs(mark.at - last.at) >= gapOf(last, mark)) kept.push(mark);
  }
  return kept;
}

// Numbers and quantities lie where they belong, by ratio if they span much. Other values are spaced
// evenly. `letters` is how many would fill the axis.
export function settingScale({path, labels, positions}, letters) {
  const isNumeric =
    positions.length > 1 &&
    positions.every(Number.isFinite) &&
    new Set(positions).size === positions.length;
  const sorted = [...positions].sort((a, b) => a - b);
  const [least, middle, most] = [0, (sorted.length - 1) >> 1, sorted.length - 1].map(
    i => sorted[i],
  );
  const isLog = isNumeric && least > 0 && most >= 16 * least && middle < most / 3;
  const places = positions.map((position, i) =>
    isNumeric ? (isLog ? Math.log(position) : position) : i,
  );
  const [from, to] = [Math.min(...places), Math.max(...places)];
  const pad = isNumeric ? ((to - from) * 3) / Math.max(letters - 6, 6) : 0.5;
  const letter = (to - from + 2 * pad) / letters;
  const names = tellApart(labels, isNumeric ? 16 : Math.max(8, Math.floor(1 / letter) - 1));
  const marks = places
    .map((at, i) => ({at, label: printable(names[i])}))
    .sort((a, b) => a.at - b.at);
  return {
    places,
    isNumeric,
    letter,
    title: `${path}${isLog ? ' (log scale)' : ''}`,
    min: from - pad,
    max: to + pad,
    room: Math.min(2 * pad, ...marks.slice(1).map((mark, i) => mark.at - marks[i].at)),
    marks: thinned(marks, (a, b) => ((a.label.length + b.label.length) / 2 + 1) * letter),
  };
}

// A target that a straight scale would squash against zero calls for a logarithmic one.
export const wantsLog = dots => dots.some(({mean, max}) => max > 0 && mean > 10 * max);

// Where such a scale should bend, or 0 if it has nothing to show.
export function kneeFor(dots) {
  const positive = key => dots.map(it => it[key]).filter(value => value > 0);
  const targets = positive('max').map(max => max / 5);
  const least = Math.min(...(targets.length > 0 ? targets : positive('mean')));
  return Number.isFinite(least) ? least / 2 : 0;
}

// Logarithmic above `knee`, and straight below it, so that zero has a place.
function logScale(most, {unit, show}, knee, lines) {
  const place = value => Math.asinh(value / knee);
  const values = unit === 'time' ? LOG_TIMES : POWERS.map(power => markSizeOf(unit) * power);
  const marks = [0, ...values.filter(value => value <= 1.3 * most)].map(value => ({
    at: place(value),
    label: show(value),
  }));
  const max = place(1.3 * most);
  return {place, min: 0, max, marks: thinned(marks, () => (1.2 * max) / lines)};
}

// Covers `values`, and zero too unless that would flatten them. `lines` is how many labels would
// fill the axis.
export function metricScale(values, metric, knee, lines) {
  const {unit, show} = metric;
  let most = values.reduce((a, b) => Math.max(a, b), 0);
  if (knee > 0 && most > 0) return logScale(most, metric, knee, lines);
  let least = Math.max(
    0,
    values.reduce((a, b) => Math.min(a, b), most),
  );
  if (unit === 'share') most = Math.min(most, 1);
  if (least < most / 2 || most - least <= 1e-4 * most) least = 0;
  most = most || 1;
  const wanted = Math.max((most - least) / Math.max(2, lines / 2.2), most / 200);
  const size = markSizeOf(unit);
  const step = unit === 'time' ? timeStep(wanted) : size * roundStep(wanted / size);
  const [min, max] = [Math.floor(least / step + 1e-9) * step, Math.ceil(most / step - 1e-9) * step];
  const marks = multiples(step, min, max).map(at => ({at, label: show(at)}));
  return {place: value => value, min, max, marks};
}
