// Places the chips and links of a slice in a picture: a ring as a circle, a host on a switch as a
// star, and a third axis as a slant. A link that wraps round a grid is a stub at each of its ends.
import {bestOf} from './dom.js';
import {locate, PORTS} from './fleet.js';

const SLANT = [1, -0.8];
const NETWORK_PORT = PORTS.indexOf('dcn');
const plus = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1]];

// Each layout has `place`, a chip's position, and `stub`, the direction in which a port leaves it.
function round(count, leastRadius) {
  const radius = Math.max(leastRadius, count / 4);
  const outward = chip => [
    Math.sin((2 * Math.PI * chip) / count),
    -Math.cos((2 * Math.PI * chip) / count),
  ];
  return {place: chip => plus([0, 0], outward(chip), radius), stub: outward, hint: ''};
}

function snake(count) {
  const length = count <= 12 ? count : Math.ceil(Math.sqrt(2 * count));
  const place = chip => {
    const row = Math.floor(chip / length);
    return [1.5 * (row % 2 ? length - 1 - (chip % length) : chip % length), 1.5 * row];
  };
  return {place, stub: () => [0.6, 0.7], hint: ''};
}

// The shortest axis goes into the page, and the longest across it.
function slanted(shape) {
  const [across, down, deep] = [0, 1, 2].sort((a, b) => shape[b] - shape[a]);
  const isFlat = shape[deep] === 1;
  const ways = [];
  ways[across] = [isFlat ? 1.7 : 1.25 * shape[deep] + 1, 0];
  ways[down] = [0, isFlat ? 1.7 : 0.8 * shape[deep] + 0.9];
  ways[deep] = SLANT;
  const stubs = ways.map(way => plus([0, 0], way, 0.9 / Math.hypot(...way)));
  return {
    place: chip =>
      locate(shape, chip).reduce((point, at, axis) => plus(point, ways[axis], at), [0, 0]),
    stub: (chip, port) => stubs[port] || [0.6, 0.6],
    isGrid: true,
    hint:
      `${PORTS[across]} runs across${isFlat ? ' and' : ','} ${PORTS[down]} down` +
      `${isFlat ? '' : ` and ${PORTS[deep]} on the slant`}.`,
  };
}

function sliceLayoutOf({shape, wrap, switched}, chips) {
  if (switched) return round(chips, 1.6);
  if (Math.max(...shape) < chips) return slanted(shape);
  return wrap.includes(true) ? round(chips, 1.2) : snake(chips);
}

// A link is one or two lines, each [from, to], in the direction away from its chip.
function linesOf(link, layout, {points, hubs, each}, shape) {
  const from = points[link.chip];
  const stub = layout.stub(link.chip % each, link.port);
  if (link.port === NETWORK_PORT) return [[from, plus(from, stub, 1.1)]];
  if (link.end < 0) return [[from, hubs[Math.floor(link.chip / each)]]];
  const to = points[link.end];
  const wraps =
    layout.isGrid && locate(shape, link.chip % each)[link.port] === shape[link.port] - 1;
  return wraps
    ? [
        [from, plus(from, stub)],
        [plus(to, stub, -1), to],
      ]
    : [[from, to]];
}

export function layOutSlice(data, collective, width, mostHeight) {
  const each = data.shape[0] * data.shape[1] * data.shape[2];
  const count = Math.ceil(collective.chips / each);
  const layout = sliceLayoutOf(data, each);
  const own = Array.from({length: each}, (_, chip) => layout.place(chip));
  const pad = data.wrap.includes(true) || count > 1 ? 1.3 : 0.8;
  const [low, high] = [Math.min, Math.max].map(pick =>
    [0, 1].map(i => pick(0, ...own.map(point => point[i]))),
  );
  const size = [0, 1].map(i => high[i] - low[i] + 2 * pad);

  const unitFor = columns =>
    Math.min(70, width / (columns * size[0]), mostHeight / (Math.ceil(count / columns) * size[1]));
  const choices = Array.from({length: count}, (_, i) => count - i);
  const columns = bestOf(choices, unitFor);
  const unit = unitFor(columns);
  const stretch = layout.isGrid ? Math.min(1.4, width / (columns * size[0] * unit)) : 1;
  const left = (width - columns * size[0] * unit * stretch) / 2;
  const toPixels = ([x, y]) => [left + x * unit * stretch, y * unit];

  const hubs = Array.from({length: count}, (_, i) => [
    (i % columns) * size[0] + pad - low[0],
    Math.floor(i / columns) * size[1] + pad - low[1],
  ]);
  const points = Array.from({length: collective.chips}, (_, chip) =>
    plus(hubs[Math.floor(chip / each)], own[chip % each]),
  );
  const height = Math.ceil(Math.ceil(count / columns) * size[1] * unit);
  return {
    height,
    centre: [width / 2, height / 2],
    radius: Math.max(1.5, 0.31 * unit),
    hint: layout.hint,
    points: points.map(toPixels),
    hubs: data.switched ? hubs.map(toPixels) : [],
    lines: new Map(
      collective.links.map(link => [
        link,
        linesOf(link, layout, {points, hubs, each}, data.shape).map(line => line.map(toPixels)),
      ]),
    ),
  };
}
