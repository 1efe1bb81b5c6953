// Gives every chip a square on the map. A pod is a set of panels: one for each z, or for each host
// on a switch. A panel that is too long is folded into several.
import {CUBE_EDGE} from './fleet.js';
import {joined} from './format.js';

const CELL_SIZES = [
  96, 72, 60, 52, 44, 38, 32, 28, 24, 22, 20, 18, 16, 14, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1,
];

const foldLength = chips => Math.max(16, 2 ** Math.ceil(Math.log2(2 * Math.sqrt(chips))));

export const isTurned = ([x, y]) => y > Math.max(16, 2 * x);

// `place` gives a chip's [panel, column, row]. `across` and `down` are the axes of a panel.
function panelsOnSwitch({kind, first}) {
  const size = kind.host[0];
  const columns = size <= 4 ? size : 2 ** Math.ceil(Math.log2(size) / 2);
  return {
    count: kind.hosts,
    columns,
    rows: Math.ceil(size / columns),
    across: -1,
    down: -1,
    place: chip => [
      Math.floor(chip / size),
      (chip % size) % columns,
      Math.floor((chip % size) / columns),
    ],
    label: panel => `host ${first.host + panel}`,
    letters: 5 + String(first.host + kind.hosts).length,
  };
}

function panelsOfGrid({kind, grid}) {
  const [across, down] = isTurned(grid) ? [1, 0] : [0, 1];
  const columns = Math.min(grid[across], foldLength(kind.chips));
  const folds = Math.ceil(grid[across] / columns);
  const strides = [grid[1] * grid[2], grid[2]];
  const label = panel =>
    joined(', ', [
      grid[2] > 1 && `z = ${Math.floor(panel / folds)}`,
      folds > 1 && `${'xy'[across]} from ${(panel % folds) * columns}`,
    ]);
  return {
    count: folds * grid[2],
    columns,
    rows: grid[down],
    across,
    down,
    label,
    letters: label(folds * grid[2] - 1).length,
    place: chip => {
      const along = Math.floor(chip / strides[across]) % grid[across];
      return [
        (chip % grid[2]) * folds + Math.floor(along / columns),
        along % columns,
        Math.floor(chip / strides[down]) % grid[down],
      ];
    },
  };
}

// The size of a pod, with as many panels to a row as `room` takes.
function measure(pod, panels, {cell, room, line, hasTitle}) {
  const seam = pod.kind.fabric === 'ocs' && cell >= 5 ? Math.ceil(cell / 6) : 0;
  const offset = cells => cells * cell + Math.floor(cells / CUBE_EDGE) * seam;
  const [width, height] = [panels.columns, panels.rows].map(cells => offset(cells - 1) + cell);
  const gap = Math.max(1, Math.round(Math.min(0.8 * line, 0.2 * width + cell / 3)));
  const heading = panels.letters > 0 && panels.letters * 0.33 * line <= width + gap - 4 ? line : 0;
  const most = Math.max(1, Math.floor((room + gap) / (width + gap)));
  const rows = Math.ceil(panels.count / most);
  const perRow = Math.ceil(panels.count / rows);
  const title = hasTitle && perRow * (width + gap) >= 2.6 * line ? line : 0;
  return {
    pod,
    panels,
    offset,
    perRow,
    heading,
    title,
    pitchX: width + gap,
    pitchY: height + heading + gap,
    width: perRow * (width + gap) - gap,
    height: title + rows * (height + heading + gap) - gap,
  };
}

// Pods flow from left to right, `perRow` or more to a row.
function arrange(pods, {cell, width, line}, perRow) {
  const gap = Math.round(Math.min(1.6 * line, 2 * cell));
  const room = (width + gap) / perRow - gap;
  let [x, y, bottom, right] = [0, 0, 0, 0];
  const blocks = pods.map(({pod, panels}) => {
    const block = measure(pod, panels, {cell, room, line, hasTitle: pods.length > 1});
    if (x > 0 && x + block.width > width) [x, y] = [0, bottom + Math.min(gap, line / 2)];
    Object.assign(block, {left: x, top: Math.round(y)});
    right = Math.max(right, x + block.width);
    bottom = Math.max(bottom, block.top + block.height);
    x += block.width + gap;
    return block;
  });
  return {cell, blocks, width: right, height: bottom};
}

function largestThatFits(pods, {width, height, line}) {
  const choices = [...new Set([1, 2, 4, Math.ceil(Math.sqrt(pods.length))])].filter(
    it => it <= pods.length,
  );
  const best = cell =>
    choices
      .map(perRow => arrange(pods, {cell, width, line}, perRow))
      .reduce((a, b) => (b.width <= width && b.height < a.height ? b : a));
  let low = 0;
  for (let high = CELL_SIZES.length - 1; low < high;) {
    const middle = (low + high) >> 1;
    const trial = best(CELL_SIZES[middle]);
    if (trial.width <= width && trial.height <= height) high = middle;
    else low = middle + 1;
  }
  return best(CELL_SIZES[low]);
}

function placeChips(layout, block, line) {
  const {pod, panels, offset, perRow, heading, title, pitchX, pitchY} = block;
  const left = panel => layout.left + block.left + (panel % perRow) * pitchX;
  const top = panel =>
    layout.margin + block.top + title + heading + Math.floor(panel / perRow) * pitchY;
  const area = panels.columns * panels.rows;
  const chipAt = new Int32Array(panels.count * area).fill(-1);
  for (let own = 0; own < pod.kind.chips; own++) {
    const [panel, column, row] = panels.place(own);
    const chip = pod.first.chip + own;
    layout.xs[chip] = left(panel) + offset(column);
    layout.ys[chip] = top(panel) + offset(row);
    chipAt[panel * area + row * panels.columns + column] = chip;
  }
  chipAt.forEach((chip, at) => {
    if (chip < 0) return;
    layout.rightOf[chip] = (at + 1) % panels.columns > 0 ? chipAt[at + 1] : -1;
    layout.below[chip] = (at % area) + panels.columns < area ? chipAt[at + panels.columns] : -1;
  });
  layout.axes[pod.number] = [panels.across, panels.down];
  if (title) {
    layout.labels.push({
      text: `pod ${pod.number}${block.width > 6 * line ? ` · ${pod.kind.device}` : ''}`,
      x: left(0),
      y: top(0) - heading - line / 2,
      room: block.width + line / 2,
      isTitle: true,
    });
  }
  for (let panel = 0; heading && panel < panels.count; panel++) {
    layout.labels.push({
      text: panels.label(panel),
      x: left(panel),
      y: top(panel) - line / 2,
      room: pitchX,
    });
  }
}

// `pods` follow one another in the fleet. Chips `first` to `end` get places.
export function layOutMap(fleet, pods, {width, height, line}) {
  const margin = 8;
  const last = pods[pods.length - 1];
  const arranged = largestThatFits(
    pods.map(pod => ({
      pod,
      panels: (pod.kind.fabric === 'switch' ? panelsOnSwitch : panelsOfGrid)(pod),
    })),
    {width: width - 2 * margin, height, line},
  );
  const layout = {
    margin,
    left: Math.max(margin, Math.floor((width - arranged.width) / 2)),
    cell: arranged.cell,
    height: arranged.height + 2 * margin,
    labels: [],
    axes: [],
    first: pods[0].first.chip,
    end: last.first.chip + last.kind.chips,
    isLargest: arranged.cell >= 32,
    xs: new Float32Array(fleet.chips),
    ys: new Float32Array(fleet.chips),
    rightOf: new Int32Array(fleet.chips),
    below: new Int32Array(fleet.chips),
  };
  arranged.blocks.forEach(block => placeChips(layout, block, line));
  return layout;
}
