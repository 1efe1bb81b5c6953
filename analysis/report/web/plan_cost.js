// What each point of a plan costs, against how well it meets a target.
import {addTo, bestOf, byId, drawToFit, fill, options, rem} from './dom.js';
import {showLimits} from './metrics.js';
import {COLOURS} from './paint.js';
import {
  answerLayer,
  drawLayers,
  markLayer,
  placesOn,
  strokeLayer,
  targetLayer,
  valuesOf,
} from './plot.js';
import {kneeFor, metricScale, wantsLog} from './plot_scales.js';
import {showInterval} from './sweep_data.js';
import {addTooltip} from './tooltip.js';

function drawCosts(canvas, sweep, cost, target) {
  const points = [...sweep.points.keys()].filter(point =>
    [cost, target].every(metric => Number.isFinite(metric.at(point).mean)),
  );
  const [costs, results] = [cost, target].map(metric => points.map(metric.at));
  const height = 20 * rem();
  const knee = wantsLog(results) ? kneeFor(results) : 0;
  const up = metricScale(valuesOf(costs), cost, 0, height / (1.3 * rem()) - 3.4);
  const across = metricScale(valuesOf(results), target, knee, canvas.clientWidth / (4.5 * rem()));
  const dots = points.map((point, i) => {
    const [[x, ...xs], [y, ...ys]] = [placesOn(across, results[i]), placesOn(up, costs[i])];
    const ranges = [xs.map(end => ({x: end, y})), ys.map(end => ({x, y: end}))];
    return {point, x, y, ranges, isAnswer: sweep.answers.has(point)};
  });
  const limits = new Set(results.flatMap(it => [it.min, it.max]).filter(Number.isFinite));
  const layers = [
    answerLayer(dots),
    markLayer(0, dots, dot => sweep.points[dot.point].verdict !== 'met'),
    strokeLayer(
      'intervals',
      dots.flatMap(dot => dot.ranges),
      COLOURS.sky,
      {borderWidth: 1},
    ),
    targetLayer([...limits].map(limit => [up.min, up.max].map(y => ({x: across.place(limit), y})))),
  ];
  fill(byId('cost-target'), showLimits(results[0] || {}, target.show));
  return drawLayers(canvas, height, {
    layers,
    dots,
    across: {...across, title: `${target.name}${knee > 0 ? ' (log scale)' : ''}`},
    up: {...up, title: cost.name},
  });
}

export function showCostAgainstTarget(sweep) {
  const name = sweep.minimize ? sweep.minimize.metric : 'cost_usd';
  const cost = sweep.metrics.find(metric => metric.name === name);
  const points = [...sweep.points.keys()];
  const targets = sweep.targets.filter(metric => metric !== cost);
  if (!cost || targets.length === 0 || !points.some(point => cost.at(point).mean > 0)) return;
  const [canvas, choice] = [byId('costs'), byId('target')];
  const misses = metric => points.filter(point => metric.at(point).verdict !== 'met').length;
  options(
    choice,
    targets.map(metric => metric.name),
  );
  choice.value = targets.indexOf(bestOf(targets, misses));
  choice.parentNode.hidden = targets.length === 1;
  addTo('trade-off');
  let dots = [];
  const draw = () => (dots = drawCosts(canvas, sweep, cost, targets[choice.value]));
  choice.addEventListener('change', draw);
  drawToFit(draw);
  addTooltip(canvas, (x, y) => {
    if (dots.length === 0) return null;
    const {point} = bestOf(dots, dot => -Math.hypot(dot.x - x, dot.y - y));
    return [
      sweep.describe(point),
      ...[cost, targets[choice.value]].map(
        it => `${it.name}: ${showInterval(it.at(point), it.show)}`,
      ),
      `The point is ${sweep.points[point].verdict}`,
    ];
  });
}
