// Figures over time, as steps: ascending `times`, and the `values` that hold from each. A value may
// be NaN, for none. `merged` says how a step sums up a longer span: mean, max, min, or not at all.

const TIME_PLACE = 2 ** 22; // over twice any fleet's chips, and leaves 31 bits for ticks

// The step that holds at a time, or -1 before the first.
export function stepAt({times}, time) {
  let low = -1;
  for (let high = times.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

// The sum over time of each item's weight, from its start until its end. As on the map, what is
// under way at the end of the run stays so.
export function stepsOfSpans(items, end, [from, to], weightOf) {
  // A change and its time make one number, since plain numbers sort many times as fast.
  const changes = new Float64Array(2 * items.length);
  let count = 0;
  for (const item of items) {
    const weight = item[to] > item[from] ? weightOf(item) : 0;
    if (weight === 0) continue;
    changes[count++] = item[from] * TIME_PLACE + TIME_PLACE / 2 + weight;
    if (item[to] < end) changes[count++] = item[to] * TIME_PLACE + TIME_PLACE / 2 - weight;
  }
  const [times, values] = [[0], [0]];
  for (const change of changes.subarray(0, count).sort()) {
    const time = Math.floor(change / TIME_PLACE);
    if (time > times[times.length - 1]) {
      times.push(time);
      values.push(values[values.length - 1]);
    }
    values[values.length - 1] += change - time * TIME_PLACE - TIME_PLACE / 2;
  }
  return {times, values};
}

export const stepsOfSamples = (samples, key) => ({
  times: samples.map(sample => sample.time),
  values: samples.map(sample => sample[key]),
});

function mergeSteps(steps, from, to, way) {
  const {times, values} = steps;
  let [sum, known, most, least] = [0, 0, -Infinity, Infinity];
  for (let i = Math.max(0, stepAt(steps, from)); i < times.length && times[i] < to; i++) {
    if (Number.isNaN(values[i])) continue;
    const length =
      Math.min(i + 1 < times.length ? times[i + 1] : to, to) - Math.max(times[i], from);
    sum += length * values[i];
    known += length;
    [most, least] = [Math.max(most, values[i]), Math.min(least, values[i])];
  }
  return known > 0 ? {mean: sum / known, max: most, min: least}[way] : NaN;
}

export const areTooFine = (steps, {from, to}, most) =>
  stepAt(steps, to) - stepAt(steps, from) > most;

// The times at which to draw them: their own, or even ones if those are too many to see.
export function timesToDraw(allSteps, view, most) {
  const {from, to, span} = view;
  if (allSteps.some(steps => areTooFine(steps, view, most)))
    return Array.from({length: most + 1}, (_, i) => from + (span * i) / most);
  const own = allSteps.flatMap(it => [...it.times.slice(stepAt(it, from) + 1, stepAt(it, to) + 1)]);
  return [...new Set([from, ...own, to])].sort((a, b) => a - b);
}

// The corners of the line, with a gap where there is no value.
export const outline = (steps, times, way) =>
  times.slice(1).flatMap((to, i) => {
    const y = mergeSteps(steps, times[i], to, way);
    return [times[i], to].map(x => ({x, y}));
  });
