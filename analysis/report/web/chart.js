// What all charts share. Chart.js draws them; the legends and the box of details are the page's.
/* global Chart */
import {html, rem} from './dom.js';
import {COLOURS} from './paint.js';

export const PALETTE = ['blue', 'red', 'green', 'purple', 'ink', 'orange', 'sky', 'slate'].map(
  name => COLOURS[name],
);

export const chartCanvas = (label, more) =>
  html('canvas', {class: 'plot', role: 'img', 'aria-label': label, ...more});

// An axis that has these marks, each {at, label}, and as many of their labels as fit.
export const axisWith = (marks, more = {}) => ({
  type: 'linear',
  grid: {color: COLOURS.grid, drawBorder: false, drawTicks: false},
  afterBuildTicks: axis => (axis.ticks = marks.map(({at}) => ({value: at}))),
  ...more,
  ticks: {
    callback: value => marks.find(({at}) => at === value).label,
    maxRotation: 0,
    padding: 6,
    ...more.ticks,
  },
});

// Replaces whatever the canvas showed. It is as wide as the element around it.
export function drawChart(canvas, height, {type = 'line', data, options, plugins}) {
  const old = Chart.getChart(canvas);
  if (old) old.destroy();
  Object.assign(Chart.defaults.font, {
    family: getComputedStyle(document.body).fontFamily,
    size: 0.9 * rem(),
  });
  Chart.defaults.color = COLOURS.muted;
  canvas.removeAttribute('style');
  Object.assign(canvas, {width: Math.max(1, canvas.clientWidth), height: Math.round(height)});
  return new Chart(canvas, {
    type,
    data,
    plugins,
    options: {
      responsive: false,
      animation: false,
      events: [],
      plugins: {legend: false, tooltip: false},
      ...options,
    },
  });
}

export const dropChart = canvas => Chart.getChart(canvas).destroy();

// The swatch of a line, for showLegend.
export const lineKey = (colour, dash) => (painter, side) =>
  painter.line([0, side / 2, 3 * side, side / 2], colour, 2.5, dash);
