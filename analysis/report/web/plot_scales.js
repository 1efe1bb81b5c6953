// The two axes of a study's plot.
import {multiples, roundStep, timeStep} from './axis.js';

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
// evenly.
export function settingScale({labels, positions}, left, right, letter) {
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
  const pad = isNumeric ? 3 * letter : (right - left) / places.length / 2;
  const xs = places.map(
    place => left + pad + (to > from ? (place - from) / (to - from) : 0) * (right - left - 2 * pad),
  );

  const fit = isNumeric ? 16 : Math.max(8, Math.floor((2 * pad) / letter) - 1);
  const shorten = label => (label.length > fit ? `${label.slice(0, fit - 1)}…` : label);
  const marks = xs.map((at, i) => ({at, label: shorten(labels[i])})).sort((a, b) => a.at - b.at);
  return {
    xs,
    isNumeric,
    isLog,
    room: Math.min(2 * pad, ...marks.slice(1).map((mark, i) => mark.at - marks[i].at)),
    marks: thinned(marks, (a, b) => ((a.label.length + b.label.length) / 2 + 1) * letter),
  };
}

// Logarithmic above `knee`, and straight below it, so that zero has a place.
function logScale(most, knee, unit, [top, bottom], line) {
  const y = value =>
    bottom - (Math.asinh(value / knee) / Math.asinh((1.3 * most) / knee)) * (bottom - top);
  const values = unit === 'time' ? LOG_TIMES : POWERS.map(power => markSizeOf(unit) * power);
  const marks = [0, ...values.filter(value => value <= 1.3 * most)].map(value => ({
    value,
    at: y(value),
  }));
  return {y, floor: 0, marks: thinned(marks, () => 1.2 * line)};
}

// Covers `values`, and zero too unless that would flatten them.
export function metricScale(values, {unit, knee}, [top, bottom], line) {
  let most = values.reduce((a, b) => Math.max(a, b), 0);
  if (knee > 0 && most > 0) return logScale(most, knee, unit, [top, bottom], line);
  let least = Math.max(
    0,
    values.reduce((a, b) => Math.min(a, b), most),
  );
  if (unit === 'share') most = Math.min(most, 1);
  if (least < most / 2 || most - least <= 1e-4 * most) least = 0;
  most = most || 1;
  const wanted = Math.max((most - least) / Math.max(2, (bottom - top) / (2.2 * line)), most / 200);
  const size = markSizeOf(unit);
  const step = unit === 'time' ? timeStep(wanted) : size * roundStep(wanted / size);
  const [floor, ceiling] = [
    Math.floor(least / step + 1e-9) * step,
    Math.ceil(most / step - 1e-9) * step,
  ];
  const y = value => bottom - ((value - floor) / (ceiling - floor)) * (bottom - top);
  return {y, floor, marks: multiples(step, floor, ceiling).map(value => ({value, at: y(value)}))};
}
