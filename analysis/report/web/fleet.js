// The pods, and where chips, hosts and cubes lie in them.
import {counted, joined} from './format.js';

export const CUBE_EDGE = 4;
export const PORTS = ['x', 'y', 'z', 'switch', 'dcn'];

export const locate = ([, ny, nz], index) => [
  Math.floor(index / (ny * nz)),
  Math.floor(index / nz) % ny,
  index % nz,
];
export const indexOf = ([, ny, nz], [x, y, z]) => (x * ny + y) * nz + z;

// The last of `items` whose key is at most `limit`, or else the first. Their keys ascend.
export function lastUpTo(items, keyOf, limit) {
  let low = 0;
  for (let high = items.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (keyOf(items[middle]) <= limit) low = middle;
    else high = middle;
  }
  return items[low];
}

export function describeKind(kind) {
  const copies = kind.count > 1 ? `${kind.count} × ` : '';
  const shape = kind.shape.slice(0, kind.axes).join('x');
  const chips = counted(kind.count * kind.chips, 'chip');
  const name = kind.name === kind.device ? '' : `${kind.name}, `;
  return `${name}${copies}${kind.device} ${shape} ${kind.fabric}: ${chips}`;
}

export class Fleet {
  constructor(kinds) {
    this.pods = [];
    const first = {chip: 0, host: 0, cube: 0};
    for (const kind of kinds) {
      // On a switch, chips stand in one row.
      const grid = kind.fabric === 'switch' ? [kind.chips, 1, 1] : kind.shape;
      for (let copy = 0; copy < kind.count; copy++) {
        this.pods.push({number: this.pods.length, kind, grid, first: {...first}});
        first.chip += kind.chips;
        first.host += kind.hosts;
        first.cube += kind.cubes;
      }
    }
    this.chips = first.chip;
  }

  // The pod that holds a chip or a cube.
  podOf(unit, number) {
    return lastUpTo(this.pods, pod => pod.first[unit], number);
  }

  eachChipOfCube(cube, visit) {
    const {grid, first} = this.podOf('cube', cube);
    const corner = locate(
      grid.map(size => size / CUBE_EDGE),
      cube - first.cube,
    );
    const origin =
      first.chip +
      indexOf(
        grid,
        corner.map(at => at * CUBE_EDGE),
      );
    for (let i = 0; i < CUBE_EDGE ** 3; i++)
      visit(origin + indexOf(grid, [i >> 4, (i >> 2) & 3, i & 3]));
  }

  // Its place in its pod, and the fleet's numbers for the units that hold it.
  unitsOf(chip) {
    const {number, kind, grid, first} = this.podOf('chip', chip);
    const at = locate(grid, chip - first.chip);
    const block = edges =>
      indexOf(
        grid.map((size, axis) => Math.ceil(size / edges[axis])),
        at.map((value, axis) => Math.floor(value / edges[axis])),
      );
    const cube = kind.cubes > 0 ? first.cube + block([CUBE_EDGE, CUBE_EDGE, CUBE_EDGE]) : -1;
    return {kind, at, chip, host: first.host + block(kind.host), cube, pod: number};
  }

  describeChip(chip) {
    const {kind, at, host, cube, pod} = this.unitsOf(chip);
    return joined(', ', [
      kind.axes > 1 && kind.fabric !== 'switch'
        ? `chip ${chip} at (${at.slice(0, kind.axes)})`
        : `chip ${chip}`,
      `host ${host}`,
      cube >= 0 && `cube ${cube}`,
      this.pods.length > 1 && `pod ${pod}`,
    ]);
  }
}
