// What the figures of a summary mean, and how each is shown.
import {showAmount, showDollars, showEnergy, showPercent, showTime} from './format.js';

// Whether a figure is a time, a share and so on follows from the end of its dotted path.
export function unitOfMetric(path) {
  if (/(^|\.)chip_s\.\w+$/.test(path)) return 'chip time';
  if (/^(utilization|runtime_goodput|fleet_goodput)$/.test(path)) return 'share';
  if (/_s(\.(mean|p50|p95|p99|max))?$/.test(path)) return 'time';
  if (/_usd$/.test(path)) return 'money';
  return /_j$/.test(path) ? 'energy' : 'number';
}

const showChipTime = chipS =>
  Math.abs(chipS) >= 3600 || chipS === 0
    ? `${showAmount(chipS / 3600)} chip-h`
    : `${showAmount(chipS)} chip-s`;

export const formatterOf = path =>
  ({
    'chip time': value => (Number.isFinite(value) ? showChipTime(value) : '–'),
    share: showPercent,
    time: showTime,
    money: showDollars,
    energy: showEnergy,
    number: showAmount,
  })[unitOfMetric(path)];

export function showLimits({min, max}, show) {
  if (!Number.isFinite(min)) return Number.isFinite(max) ? `at most ${show(max)}` : '';
  if (!Number.isFinite(max)) return `at least ${show(min)}`;
  return min === max ? `exactly ${show(min)}` : `from ${show(min)} to ${show(max)}`;
}

// The value at a dotted path, or undefined.
export const atPath = (object, path) =>
  path.split('.').reduce((inner, key) => (inner ? inner[key] : undefined), object);
