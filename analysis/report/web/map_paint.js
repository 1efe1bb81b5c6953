// Draws the map. A job's chips merge into one block, and every kind of trouble has a mark of its
// own shape.
import {PORTS} from './fleet.js';
import {LINK, TROUBLE, troubleOf} from './map_state.js';
import {COLOURS, ink, mix} from './paint.js';

const JOB_COLOURS = ['#5b9fd6', '#c2d98a', '#b3a6e4', '#4fb39b', '#a9d5f2', '#d9c5ea', '#8fd3c1'];
const looksOf = colour => ({
  plain: ink(colour),
  shared: ink(colour, 'upright'),
  seam: ink(mix(colour, COLOURS.white, 0.2)),
});
const JOB_LOOKS = JOB_COLOURS.map(looksOf);
const FADED = looksOf('#cfd6de');
const FREE = ink('#eceff3');
const FAILED = ink(COLOURS.ink);
const MOST_MARKS = 5000;

export const jobLook = job => JOB_LOOKS[job.colour];

// A job takes a colour that no running job has, if there is one, and otherwise the next in turn.
export function colourJobs(jobs) {
  const freeAt = JOB_LOOKS.map(() => -1);
  let turn = 0;
  for (const job of jobs) {
    const free = freeAt.findIndex(time => time <= job.chapters[0].start);
    job.colour = free >= 0 ? free : turn++ % freeAt.length;
    freeAt[job.colour] = Math.max(freeAt[job.colour], job.to);
  }
}

// Each draws about a centre, for a chip `side` wide. `tint` stands in when chips are too small.
const CHIP_MARKS = [
  {
    bit: TROUBLE.loaded,
    meaning: 'background load',
    tint: ink('#8a5a00'),
    draw: (painter, x, y, side) =>
      painter.circle(x - 0.18 * side, y + 0.18 * side, 0.16 * side, COLOURS.ink, COLOURS.white, 1),
  },
  {
    bit: TROUBLE.drained,
    meaning: 'drained',
    tint: ink(COLOURS.muted),
    draw: (painter, x, y, side) =>
      painter.line(
        [x - 0.35 * side, y + 0.35 * side, x + 0.35 * side, y - 0.35 * side],
        COLOURS.ink,
        1 + side / 14,
      ),
  },
  {
    bit: TROUBLE.unhealthy,
    meaning: 'low health',
    tint: ink(COLOURS.orange),
    draw: (painter, x, y, side) =>
      painter.polygon(
        [x - 0.3 * side, y - 0.24 * side, x + 0.3 * side, y - 0.24 * side, x, y + 0.3 * side],
        COLOURS.orange,
        COLOURS.ink,
      ),
  },
  {
    bit: TROUBLE.failed,
    meaning: 'failed',
    tint: FAILED,
    draw: (painter, x, y, side) => {
      painter.context.fillStyle = COLOURS.ink;
      painter.context.fillRect(x - 0.45 * side, y - 0.45 * side, 0.9 * side, 0.9 * side);
      painter.cross(x, y, 0.2 * side, COLOURS.white, 1 + side / 20);
    },
  },
];

// From a chip's centre to its neighbour's. A link that leaves the panel's plane is a ring.
function drawLink(painter, x, y, [dx, dy], side, hasFailed) {
  const width = Math.min(9, 2.5 + side / 8);
  const [edge, core] = hasFailed ? [COLOURS.white, '#b30000'] : [COLOURS.ink, COLOURS.yellow];
  const stroke = (colour, weight) =>
    dx || dy
      ? painter.line([x + 0.15 * dx, y + 0.15 * dy, x + 0.85 * dx, y + 0.85 * dy], colour, weight)
      : painter.circle(x, y, 0.33 * side, null, colour, 0.65 * weight);
  stroke(edge, width + 3);
  stroke(core, width);
  if (hasFailed) painter.cross(x + dx / 2, y + dy / 2, 0.6 * width + 2, core, width / 2);
}

export function mapLegend(run) {
  const troubles = scope =>
    run.faults.reduce((all, it) => (it.scope === scope ? all | troubleOf(it) : all), 0);
  const [onChips, onLinks] = [troubles('chips'), troubles('links')];
  const link = (step, hasFailed) => (painter, side) =>
    drawLink(
      painter,
      step ? -0.2 * side : side / 2,
      side / 2,
      [1.4 * side * step, 0],
      side,
      hasFailed,
    );
  return [
    [JOB_LOOKS[0].plain, 'a job'],
    [FREE, 'free'],
    ...CHIP_MARKS.filter(mark => onChips & mark.bit)
      .reverse()
      .map(({draw, meaning}) => [
        (painter, side) => draw(painter, side / 2, side / 2, side),
        meaning,
      ]),
    onLinks & LINK.failed && [link(1, true), 'failed link'],
    onLinks & LINK.slow && [link(1, false), 'slow link'],
    onLinks &&
      run.fleet.pods.some(pod => pod.grid[2] > 1 || pod.kind.fabric === 'switch') && [
        link(0, !(onLinks & LINK.slow)),
        'along z, or to a switch',
      ],
  ].filter(Boolean);
}

function paintChips(painter, layout, state, chosen) {
  const {cell, xs, ys, rightOf, below} = layout;
  const gap = cell >= 4 ? Math.ceil(cell / 12) : 0;
  const side = cell - gap;
  const looks = state.running.map(({job}) => (chosen && job !== chosen ? FADED : jobLook(job)));
  for (let chip = layout.first; chip < layout.end; chip++) {
    const [x, y, holder] = [xs[chip], ys[chip], state.holder[chip]];
    if (holder < 0) {
      painter.box(x, y, x + side, y + side, FREE);
      continue;
    }
    const look = looks[holder];
    if (gap > 0) {
      const [joinsRight, joinsBelow] = [rightOf[chip], below[chip]].map(
        it => state.holder[it] === holder,
      );
      const joinsCorner = joinsRight && joinsBelow && state.holder[below[rightOf[chip]]] === holder;
      if (joinsRight) painter.box(x, y, x + cell, y + (joinsCorner ? cell : side), look.seam);
      if (joinsBelow) painter.box(x, y, x + side, y + cell, look.seam);
    }
    painter.box(x, y, x + side, y + side, state.isShared[chip] ? look.shared : look.plain);
  }
  return side;
}

// Once for each job, on the first of its longest rows of chips.
function nameJobs(painter, layout, state, line) {
  const best = new Map();
  for (let chip = layout.first; chip < layout.end; chip++) {
    const holder = state.holder[chip];
    let length = 0;
    for (
      let at = chip;
      holder >= 0 && state.holder[at] === holder && !state.chips[at];
      at = layout.rightOf[at]
    ) {
      length++;
    }
    if (length > (best.get(holder) || {length: 0}).length) best.set(holder, {chip, length});
  }
  for (const [holder, {chip, length}] of best) {
    const name = state.run.text(state.running[holder].job.name);
    const room = length * layout.cell - 7;
    if (room > 3 * line || painter.fits(name, room)) {
      painter.text(name, layout.xs[chip] + 3, layout.ys[chip] + Math.min(line, layout.cell) / 2, {
        colour: COLOURS.ink,
        room,
      });
    }
  }
}

function troubledUnits(troubles, first, end) {
  const units = [];
  for (let unit = first; unit < end; unit++) if (troubles[unit]) units.push(unit);
  return units;
}

export function paintMap(painter, layout, state, {chosen, line}) {
  const {cell, xs, ys} = layout;
  const side = paintChips(painter, layout, state, chosen);
  const chips = troubledUnits(state.chips, layout.first, layout.end);
  const links = troubledUnits(state.links, layout.first * PORTS.length, layout.end * PORTS.length);
  const chipOf = link => Math.floor(link / PORTS.length);

  // A few marks are drawn large enough to see, however small the chips. Many become tints.
  const hasMarks = units => units.length <= (cell >= 9 ? MOST_MARKS : 100);
  const tint = (chip, look) =>
    painter.box(xs[chip], ys[chip], xs[chip] + side, ys[chip] + side, look);
  const linkTints = [ink(COLOURS.yellow, 'dots', COLOURS.ink), ink('#b30000')];
  if (!hasMarks(links))
    links.forEach(link => tint(chipOf(link), linkTints[state.links[link] >> 1]));
  for (const mark of hasMarks(chips) ? [] : CHIP_MARKS) {
    chips.forEach(chip => state.chips[chip] & mark.bit && tint(chip, mark.tint));
  }
  painter.flush();

  for (const {text, x, y, room, isTitle} of layout.labels) {
    painter.text(text, x, y, {room, colour: isTitle ? COLOURS.ink : COLOURS.muted});
  }
  if (cell >= 0.65 * line) nameJobs(painter, layout, state, line);
  if (cell >= 2.4 * line) {
    for (let chip = layout.first; chip < layout.end; chip++) {
      painter.text(chip, xs[chip] + side - 3, ys[chip] + side - line / 2, {
        align: 'right',
        colour: COLOURS.ink,
      });
    }
  }
  const size = Math.min(Math.max(side, 10), Math.max(2 * line, 0.6 * side));
  for (const mark of hasMarks(chips) ? CHIP_MARKS : []) {
    for (const chip of chips) {
      if (state.chips[chip] & mark.bit)
        mark.draw(painter, xs[chip] + side / 2, ys[chip] + side / 2, size);
    }
  }
  for (const link of hasMarks(links) ? links : []) {
    const chip = chipOf(link);
    const axes = layout.axes[state.run.fleet.podOf('chip', chip).number];
    const step = axes.map(axis => (axis === link % PORTS.length ? Math.max(cell, 14) : 0));
    drawLink(
      painter,
      xs[chip] + side / 2,
      ys[chip] + side / 2,
      step,
      size,
      state.links[link] & LINK.failed,
    );
  }
}
