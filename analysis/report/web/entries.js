// A metric with a * across its entries, such as each month's waits, with a curve for each point.
import {chartCanvas} from './chart.js';
import {addTo, bestOf, drawToFit, html, rem} from './dom.js';
import {showLimits} from './metrics.js';
import {showLegend} from './paint.js';
import {drawPlot, MAX_SERIES, seriesKey, TARGET_KEY} from './plot.js';
import {showInterval} from './sweep_data.js';
import {addTooltip} from './tooltip.js';

// What stands in place of the * in another metric's name, or null.
function entryOf(star, name) {
  const at = star.indexOf('.*.');
  const [before, after] = [star.slice(0, at + 1), star.slice(at + 2)];
  const fits = at >= 0 && name.startsWith(before) && name.endsWith(after);
  return fits && !name.includes('.*.') ? name.slice(before.length, -after.length) || null : null;
}

function limitsOn(sweep, entry, point) {
  const expected = sweep.expected.find(({name}) => entryOf(name, entry.name) !== null);
  const {min, max} = (expected || entry).at(point);
  return {min, max};
}

function showStar(sweep, star, entries) {
  const labels = entries.map(entry => entryOf(star.name, entry.name));
  const isPeriod = star.name.startsWith('by_period');
  const setting = {
    path: isPeriod ? 'period' : star.name.slice('by_'.length, star.name.indexOf('.')),
    labels,
    positions: labels.map(label => (isPeriod && /^\d+$/.test(label) ? Number(label) : null)),
  };
  const points = [...sweep.points.keys()];
  const series = points.map(point =>
    entries.map(entry => ({...entry.at(point), ...limitsOn(sweep, entry, point), entry, point})),
  );
  const target = showLimits(series[0][0], star.show);
  const keys = [
    ...points.map(point => [seriesKey(point), sweep.describe(point)]),
    ...(target ? [[TARGET_KEY, `target: ${target}`]] : []),
  ];
  const canvas = chartCanvas(`Each entry of ${star.name}`);
  const legend = showLegend(html('ul', {class: 'legend'}), keys, 2.4);
  addTo('entries', html('h3', {}, star.name), legend, canvas);
  let dots = [];
  drawToFit(() => {
    dots = drawPlot(canvas, {series, setting, metric: star, knee: 0, height: 18 * rem()});
  });
  addTooltip(canvas, (x, y) => {
    if (dots.length === 0) return null;
    const dot = bestOf(dots, it => -Math.hypot(it.x - x, (it.y - y) / 3));
    return [sweep.describe(dot.point), `${dot.entry.name}: ${showInterval(dot, star.show)}`];
  });
}

export function showEntries(sweep) {
  if (sweep.points.length > MAX_SERIES) return;
  for (const star of sweep.shown) {
    const entries = sweep.shown.filter(({name}) => entryOf(star.name, name) !== null);
    if (entries.length > 1) showStar(sweep, star, entries);
  }
}
