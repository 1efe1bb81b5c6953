// Assigns jobs and faults to the bands of the Gantt chart. A few jobs get a band each. More are
// grouped, and those of a group share lanes, one after another.
import {clamp} from './dom.js';
import {showCount} from './format.js';

const OWN_BANDS = 30;
const MAX_GROUPS = 14;

// `items` ascend by start. Each takes the lowest free lane, so the lanes in use show the load.
function intoLanes(items, leaves = 16) {
  const freeAt = new Int32Array(2 * leaves); // a tree, with the earliest of each branch
  const lanes = [];
  for (const item of items) {
    if (freeAt[1] > item.from) return intoLanes(items, 16 * leaves);
    let node = 1;
    while (node < leaves) node = freeAt[2 * node] <= item.from ? 2 * node : 2 * node + 1;
    if (node - leaves === lanes.length) lanes.push([]);
    lanes[node - leaves].push(item);
    freeAt[node] = Math.max(item.to, item.from + 1);
    for (node >>= 1; node > 0; node >>= 1)
      freeAt[node] = Math.min(freeAt[2 * node], freeAt[2 * node + 1]);
  }
  return lanes;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups];
}

function bySize(jobs) {
  const exact = groupBy(jobs, job => job.size);
  const isRounded = exact.length > MAX_GROUPS;
  const groups = isRounded ? groupBy(jobs, job => 2 ** Math.ceil(Math.log2(job.size))) : exact;
  return groups
    .sort((a, b) => b[0] - a[0])
    .map(([size, members]) => [
      `${isRounded && size > 2 ? 'to ' : ''}${showCount(size)} chip${size === 1 ? '' : 's'}`,
      members,
    ]);
}

// The jobs of a stream or a log share the part of their name before the #.
function baseNameOf(run, job) {
  const template = run.templates[run.textRefs.firsts[job.name]];
  const name =
    typeof template !== 'string' && template[0].includes('#', 1) ? template[0] : run.text(job.name);
  return name.includes('#', 1) ? name.slice(0, name.indexOf('#', 1)) : name;
}

function byText(jobs, textOf) {
  const groups = groupBy(jobs, textOf);
  if (groups.length <= MAX_GROUPS) return groups;
  const largest = new Set(
    groups
      .sort((a, b) => b[1].length - a[1].length)
      .slice(0, MAX_GROUPS - 1)
      .map(group => group[0]),
  );
  return groupBy(jobs, job => (largest.has(textOf(job)) ? textOf(job) : 'others'));
}

function groupJobs(run, jobs, grouping) {
  if (grouping === 'size') return bySize(jobs);
  if (grouping === 'user') return byText(jobs, job => run.text(job.user) || 'no user');
  if (grouping === 'name') return byText(jobs, job => baseNameOf(run, job));
  if (jobs.length <= OWN_BANDS) return jobs.map(job => [run.text(job.name), [job]]);
  const baseNames = new Set();
  const areFew = jobs.every(job => baseNames.add(baseNameOf(run, job)).size <= MAX_GROUPS);
  return areFew && baseNames.size > 1 ? groupBy(jobs, job => baseNameOf(run, job)) : bySize(jobs);
}

// Crowded bands get more room, though not in proportion. If a lane would still be under a pixel
// high, only every so many are kept.
function assignHeights(bands, room, line) {
  const total = bands.reduce((sum, band) => sum + Math.sqrt(band.lanes.length), 0);
  for (const band of bands) {
    const count = band.lanes.length;
    const height = clamp(Math.floor((room * Math.sqrt(count)) / total), line, count * line);
    band.stride = Math.ceil(count / height);
    band.lanes = band.lanes.filter((_, i) => i % band.stride === 0);
    band.laneHeight = Math.floor(height / band.lanes.length);
    band.height = Math.max(line, band.laneHeight * band.lanes.length);
  }
  return bands;
}

// Each band is {label, isFaults, lanes, stride, laneHeight, top, height}.
export function layOutGantt(run, view, {jobs, faults, grouping, top, line}) {
  const inView = item => item.to >= view.from && item.from <= view.to;
  const band =
    isFaults =>
    ([label, items]) => ({label, isFaults, lanes: intoLanes(items)});
  const kinds = groupBy(faults.filter(inView), fault => fault.kind).map(band(true));
  const groups = groupJobs(run, jobs.filter(inView), grouping).map(band(false));
  const bands = [
    ...assignHeights(kinds, 2 * line * Math.max(2, kinds.length), line),
    ...assignHeights(groups, 20 * line, line),
  ];
  let y = top;
  for (const it of bands) {
    it.top = y + 3;
    y += it.height + 7;
  }
  return {bands, bottom: y};
}
