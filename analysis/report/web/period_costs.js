// The cost of each period, as a bar with a part for each pool.
import {axisWith, chartCanvas, drawChart, PALETTE} from './chart.js';
import {multiples, roundStep} from './axis.js';
import {addTo, clamp, drawToFit, html, printable, rem} from './dom.js';
import {showCount, showDollars} from './format.js';
import {brush, showLegend} from './paint.js';
import {addTooltip} from './tooltip.js';

export function showPeriodCosts(run, owners, note) {
  const pools = owners.map(({title, series}, i) => ({
    title,
    colour: PALETTE[i % PALETTE.length],
    ...series.get('cost_usd'),
  }));
  const times = pools.length > 0 && pools[0].times ? pools[0].times : [];
  const totals = times.map((_, i) => pools.reduce((sum, pool) => sum + pool.values[i], 0));
  if (!totals.some(total => total > 0)) return;
  const [canvas, legend] = [
    chartCanvas('Cost by period', {id: 'period-costs'}),
    html('ul', {class: 'legend'}),
  ];
  const heading = html('div', {class: 'heading'}, html('h3', {}, 'Cost by period'), legend);
  addTo('cost', html('div', {class: 'chart'}, heading, canvas), note);
  showLegend(
    legend,
    pools.map(({colour, title}) => [brush(colour), title]),
  );

  const step = roundStep(Math.max(...totals) / 4);
  const max = Math.ceil(Math.max(...totals) / step - 1e-9) * step;
  const marks = multiples(step, 0, max).map(at => ({at, label: showDollars(at)}));
  const datasets = pools.map(({title, colour, values}) => ({
    label: printable(title),
    data: values,
    backgroundColor: colour,
    borderColor: 'white',
    borderWidth: {top: 1},
  }));
  const x = {
    stacked: true,
    grid: {display: false},
    ticks: {maxRotation: 0},
    title: {display: true, text: 'period'},
  };
  let chart = null;
  drawToFit(() => {
    chart = drawChart(canvas, 14 * rem(), {
      type: 'bar',
      data: {labels: times.map((_, i) => showCount(i)), datasets},
      options: {scales: {x, y: axisWith(marks, {stacked: true, min: 0, max})}},
    });
  });
  addTooltip(canvas, pixel => {
    const i = clamp(chart.scales.x.getValueForPixel(pixel), 0, times.length - 1);
    return [
      `Period ${showCount(i)}, from ${run.showWhen(times[i])}: ${showDollars(totals[i])}`,
      ...pools.map(({title, values}) => `${title}: ${showDollars(values[i])}`),
    ];
  });
}
