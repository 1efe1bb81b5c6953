// Utilisation and the queue over time.
import {multiples, roundStep, timeMarks} from './axis.js';
import {byId, fill, gridLine, rem, svg, svgText} from './dom.js';
import {counted, showCount, showPercent} from './format.js';
import {brush, COLOURS, mix, showLegend} from './paint.js';
import {addTooltip} from './tooltip.js';

const CHARTS = {
  utilisation: [
    {key: 'busy', name: 'held by jobs', colour: COLOURS.blue, isFilled: true},
    {key: 'largest', name: 'largest free slice', colour: COLOURS.orange},
    {key: 'healthy', name: 'healthy', colour: COLOURS.ink, dash: [6, 4]},
  ],
  queue: [
    {key: 'queued', name: 'jobs queued', colour: COLOURS.orange, isFilled: true},
    {key: 'running', name: 'jobs running', colour: COLOURS.blue},
  ],
};
const paleOf = colour => mix(colour, COLOURS.white, 0.68);

// A label that the page's edge would cut is left out.
export const marksInView = (run, view, scale) =>
  timeMarks(
    view.from / run.ticksPerS,
    view.to / run.ticksPerS,
    (scale.right - scale.left) / (0.5 * rem()),
  ).map(({at, label}) => {
    const x = scale.x(at * run.ticksPerS);
    return {x, label: x + 0.27 * rem() * label.length > scale.width ? '' : label};
  });

// [time, value] pairs: the steps themselves, or if they are too many to see, their means.
function outline(run, view, key, most) {
  const steps = run.samples
    .map((sample, i) => ({
      from: Math.max(sample.time, view.from),
      to: Math.min(i + 1 < run.samples.length ? run.samples[i + 1].time : view.to, view.to),
      value: sample[key],
    }))
    .filter(step => step.to > step.from);
  if (steps.length <= most)
    return steps.flatMap(({from, to, value}) => [
      [from, value],
      [to, value],
    ]);

  const means = new Float64Array(most);
  for (const {from, to, value} of steps) {
    const [start, end] = [from, to].map(time => ((time - view.from) / view.span) * most);
    for (let i = Math.floor(start); i < end && i < most; i++) {
      means[i] += value * (Math.min(end, i + 1) - Math.max(start, i));
    }
  }
  return Array.from(means, (mean, i) => [view.from + (view.span * i) / (most - 1), mean]);
}

function drawChart(id, run, view) {
  const node = byId(id);
  const width = node.clientWidth;
  const [top, bottom] = [0.5 * rem(), 7 * rem()];
  const scale = view.scale(width);
  const outlines = CHARTS[id].map(({key}) => outline(run, view, key, Math.ceil(width / 3)));
  const isShare = id === 'utilisation';
  const highest = isShare
    ? run.fleet.chips
    : Math.max(1, ...outlines.flat().map(point => point[1]));
  const step = isShare ? highest / 4 : Math.max(1, roundStep(highest / 4));
  const ceiling = Math.ceil(highest / step - 1e-9) * step;
  const y = value => bottom - (value / ceiling) * (bottom - top);

  const showLevel = value => (isShare ? showPercent(value / highest) : showCount(value));
  const levels = multiples(step, 0, ceiling).map(value =>
    gridLine(showLevel(value), scale.left, scale.right, y(value)),
  );
  const marks = marksInView(run, view, scale).map(({x, label}) => [
    svg('line', {class: 'grid', x1: x, x2: x, y1: top, y2: bottom}),
    svgText(label, x, bottom + 1.2 * rem(), 'middle'),
  ]);
  const curves = CHARTS[id].map(({colour, isFilled, dash}, i) => {
    const points = outlines[i].map(
      ([time, value]) => `${scale.x(time).toFixed(1)},${y(value).toFixed(1)}`,
    );
    return [
      isFilled &&
        svg('polygon', {
          fill: paleOf(colour),
          points: [`${scale.left},${bottom}`, ...points, `${scale.right},${bottom}`].join(' '),
        }),
      svg('polyline', {
        points: points.join(' '),
        fill: 'none',
        stroke: colour,
        'stroke-width': 1.75,
        'stroke-linejoin': 'round',
        'stroke-dasharray': dash,
      }),
    ];
  });
  node.setAttribute('viewBox', `0 0 ${width} ${bottom + 1.6 * rem()}`);
  fill(node, levels, marks, curves);
}

function describeSample(run, time) {
  const {queued, running, healthy, busy, largest} = run.sampleAt(time);
  return [
    `At ${run.showWhen(time)}`,
    `${counted(running, 'job')} running, ${showCount(queued)} queued`,
    `${counted(busy, 'chip')} held (${showPercent(busy / run.fleet.chips)}), ` +
      `${showCount(healthy)} healthy`,
    `Largest free slice: ${counted(largest, 'chip')}`,
  ];
}

export function setUpTimeCharts(run, view) {
  for (const [id, series] of Object.entries(CHARTS)) {
    const node = byId(id);
    showLegend(
      byId(`${id}-legend`),
      series.map(({name, colour, isFilled, dash}) => [
        isFilled
          ? brush(paleOf(colour))
          : (painter, side) => painter.line([0, side / 2, 2 * side, side / 2], colour, 2.5, dash),
        name,
      ]),
      1.6,
    );
    addTooltip(node, x => describeSample(run, view.scale(node.clientWidth).time(x)));
    view.zoomListeners.push(() => drawChart(id, run, view));
  }
}
