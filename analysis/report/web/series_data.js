// Unpacks the series, as page/series_data.c packed them.
import {joined} from './format.js';
import {Unpacker} from './packed.js';

function readSeries(merged, packed) {
  const steps = {times: [], values: [], merged};
  let time = 0;
  for (const input = new Unpacker(packed); input.hasMore; ) {
    steps.times.push((time += input.next()));
    const [digits, power] = [input.next(), input.signed()];
    steps.values.push(digits > 0 ? Number(`${digits - 1}e${power}`) : NaN);
  }
  return steps;
}

// The owners of a group, each as {name, title, series}, with its steps by metric.
export const ownersOf = group =>
  group.entries.map(([name, flavor, list]) => ({
    name,
    title: joined(' in ', [name, flavor]),
    series: new Map(list.map(([metric, merged, packed]) => [metric, readSeries(merged, packed)])),
  }));

export const isEverAboveZero = steps => Boolean(steps) && steps.values.some(value => value > 0);
