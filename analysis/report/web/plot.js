// One metric against one setting: means with their intervals, the target, and a plan's answer.
/* global Chart */
import {axisWith, drawChart, lineKey, PALETTE} from './chart.js';
import {clamp, printable, rem} from './dom.js';
import {tellApart} from './format.js';
import {COLOURS} from './paint.js';
import {metricScale, settingScale} from './plot_scales.js';

// Each series has a colour, a shape and a dash of its own.
const SHAPES = [
  ['circle', 0],
  ['rectRot', 0],
  ['rect', 0],
  ['triangle', 0],
  ['triangle', 180],
  ['triangle', 270],
  ['triangle', 90],
  ['rectRounded', 0],
];
const DASHES = [[], [9, 4], [2, 4], [9, 4, 2, 4]];
const TARGET_DASH = [7, 4];
export const MAX_SERIES = SHAPES.length;

export const seriesKey = series => (painter, side) => {
  const [pointStyle, rotation] = SHAPES[series];
  painter.line([0, side / 2, 2.4 * side, side / 2], PALETTE[series], 2.5, DASHES[series % 4]);
  painter.context.fillStyle = PALETTE[series];
  Chart.helpers.drawPoint(painter.context, {pointStyle, rotation, radius: 6}, 1.2 * side, side / 2);
};

export const TARGET_KEY = lineKey(COLOURS.ink, TARGET_DASH);

export const markLayer = (series, dots, isHollow) => ({
  label: 'marks',
  data: dots.map(({x, y}) => ({x, y})),
  showLine: false,
  pointStyle: SHAPES[series][0],
  pointRotation: SHAPES[series][1],
  pointRadius: 0.35 * rem(),
  pointBackgroundColor: dots.map(dot => (isHollow(dot) ? COLOURS.white : PALETTE[series])),
  pointBorderColor: PALETTE[series],
  pointBorderWidth: 1.5,
});

// Strokes that stand apart, each given as its two ends.
export const strokeLayer = (label, strokes, borderColor, more) => ({
  label,
  data: strokes.flatMap(([from, to]) => [from, to, {x: to.x, y: NaN}]),
  borderColor,
  borderWidth: 2,
  ...more,
});

export const answerLayer = dots => ({
  label: 'answer',
  data: dots.filter(dot => dot.isAnswer).map(({x, y}) => ({x, y})),
  showLine: false,
  pointRadius: 0.7 * rem(),
  pointBackgroundColor: 'transparent',
  pointBorderColor: COLOURS.ink,
  pointBorderWidth: 2.5,
});

export const targetLayer = (strokes, more) =>
  strokeLayer('target', strokes, COLOURS.ink, {borderDash: TARGET_DASH, ...more});

// The bands of many series are paler, since they pile up.
function seriesLayers(dots, series, seriesCount, isJoined) {
  const colour = PALETTE[series];
  const isDense = dots.length > 40 && isJoined;
  const along = key => dots.map(dot => ({x: dot.x, y: dot[key]}));
  const band = Chart.helpers.color(colour).alpha(Math.min(0.14, 0.2 / seriesCount));
  const ranges = dots
    .filter(dot => dot.top !== dot.bottom && !isDense)
    .map(({x, top, bottom}) => [top, bottom].map(y => ({x, y})));
  return [
    markLayer(
      series,
      dots.filter(dot => !isDense || dot.coverage),
      dot => dot.coverage,
    ),
    strokeLayer('intervals', ranges, colour, {pointStyle: 'line', pointRadius: 4}),
    ...(isJoined
      ? [
          {label: 'means', data: along('y'), borderColor: colour, borderDash: DASHES[series % 4]},
          {data: along('top'), borderWidth: 0, fill: '+1', backgroundColor: band.rgbString()},
          {data: along('bottom'), borderWidth: 0},
        ]
      : []),
  ];
}

// The side that misses is shaded. A limit that differs from point to point is a dash at each.
function limitLayers(dots, side, across, place) {
  const limited = dots.filter(dot => Number.isFinite(dot[side]));
  if (limited.length === 0) return [];
  const level = (dot, xs) => xs.map(x => ({x, y: place(dot[side])}));
  const reach = (across.max - across.min) / 50;
  if (limited.some(dot => dot[side] !== limited[0][side]))
    return [targetLayer(limited.map(dot => level(dot, [dot.x - reach, dot.x + reach])))];
  return [
    targetLayer([level(limited[0], [across.min, across.max])], {
      fill: side === 'max' ? 'end' : 'start',
      backgroundColor: `${COLOURS.red}10`,
    }),
  ];
}

// Draws layers, the first on top, and returns the dots with their places in pixels.
export function drawLayers(canvas, height, {layers, dots, across, up}) {
  const axis = ({marks, min, max, title}, room) =>
    axisWith(marks, {
      min,
      max,
      ticks: {autoSkip: false, padding: 0.8 * rem()},
      title: {
        display: Boolean(title),
        text: title && tellApart([printable(title)], Math.floor(room / (0.62 * rem())))[0],
        color: COLOURS.ink,
        font: {weight: 'bold'},
      },
    });
  const {scales} = drawChart(canvas, height, {
    data: {datasets: layers.map(layer => ({clip: false, ...layer}))},
    options: {
      parsing: false,
      layout: {padding: {top: 0.5 * rem(), right: 0.5 * rem()}},
      elements: {point: {radius: 0}, line: {borderWidth: 2.5, borderJoinStyle: 'round'}},
      scales: {x: axis(across, canvas.parentNode.clientWidth - 7 * rem()), y: axis(up, height)},
    },
  });
  return dots.map(dot => ({
    ...dot,
    x: scales.x.getPixelForValue(dot.x),
    y: scales.y.getPixelForValue(dot.y),
  }));
}

export const valuesOf = dots =>
  dots.flatMap(it => [it.mean, it.low, it.high, it.min, it.max]).filter(Number.isFinite);

// A mean's place on a scale, and those of its interval's ends.
export const placesOn = (scale, {mean, low, high}) =>
  [mean, low, high].map(value =>
    clamp(scale.place(Number.isFinite(value) ? value : mean), scale.min, scale.max),
  );

// Each series lists {mean, low, high, coverage, min, max, isAnswer} for the values of `setting`.
// Returns the same, for those that are drawn, each with its place.
export function drawPlot(canvas, {series, setting, metric, knee, height}) {
  const line = 1.3 * rem();
  const up = metricScale(valuesOf(series.flat()), metric, knee, (height - 3.4 * line) / line);
  const across = settingScale(setting, (canvas.clientWidth - 5 * rem()) / (0.55 * rem()));
  // Series stand a little apart, so that those that agree do not hide one another.
  const spread = Math.min(
    across.letter * (across.isNumeric ? 0.8 : 2.4),
    across.room / (series.length + 1),
  );
  const dotsOf = (items, s) =>
    items
      .map((it, i) => {
        const [y, bottom, top] = placesOn(up, it);
        return {
          ...it,
          x: across.places[i] + (s - (series.length - 1) / 2) * spread,
          y,
          bottom,
          top,
        };
      })
      .filter(dot => Number.isFinite(dot.mean))
      .sort((a, b) => a.x - b.x);
  const curves = series.map(dotsOf);
  const dots = curves.flat();
  const layers = [
    answerLayer(dots),
    ...curves.flatMap((own, s) => seriesLayers(own, s, series.length, across.isNumeric)),
    ...['min', 'max'].flatMap(side => limitLayers(dots, side, across, up.place)),
  ];
  return drawLayers(canvas, height, {layers, dots, across, up});
}
