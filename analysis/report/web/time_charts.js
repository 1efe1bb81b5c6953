// Utilisation and the queue over time. timeline.csv is only a sample of a long run, so jobs and
// their chips are counted from the jobs themselves, wherever the page has them all.
import {byId} from './dom.js';
import {counted, showCount, showPercent} from './format.js';
import {COLOURS} from './paint.js';
import {stepAt, stepsOfSamples, stepsOfSpans} from './run_steps.js';
import {addTimeChart, DASHED} from './time_chart.js';

const valueAt = (steps, time) => steps.values[stepAt(steps, time)];

// The figures that are known at every time, and whether the timeline has every change.
function findExact(run, areChipsShared) {
  const {runs, places} = run.sampling;
  if (!runs.whole) return {};
  const count = (span, weightOf) => stepsOfSpans(run.attempts, run.end, span, weightOf);
  const exact = {
    queued: count(['queued', 'start'], () => 1),
    running: count(['start', 'free'], () => 1),
    busy: places.whole && !areChipsShared && count(['start', 'free'], it => run.sizeOf(it)),
  };
  const agreesAt = key => time =>
    time >= run.end || valueAt(exact[key], time) === run.sampleAt(time)[key];
  const isInTimeline = key => exact[key].times.every(agreesAt(key));
  if (!isInTimeline('running') || !isInTimeline('queued')) return exact;
  // Only the timeline knows of shared chips, and of those that a job lacks while it awaits repair.
  if (!exact.busy || !run.samples.map(sample => sample.time).every(agreesAt('busy')))
    exact.busy = stepsOfSamples(run.samples, 'busy');
  return {...exact, isTimelineWhole: isInTimeline('busy')};
}

// What is known only from a sample is given under that sample's time.
function describeMoment(run, exact, time) {
  const sample = run.sampleAt(time);
  const valueOf = key => (exact[key] ? valueAt(exact[key], time) : sample[key]);
  const [running, queued, busy] = ['running', 'queued', 'busy'].map(valueOf);
  const jobs = `${counted(running, 'job')} running, ${showCount(queued)} queued`;
  const held = `${counted(busy, 'chip')} held (${showPercent(busy / run.fleet.chips)})`;
  return [
    exact.queued && `At ${run.showWhen(time)}`,
    exact.queued && jobs,
    exact.busy && held,
    `In the last sample, at ${run.showWhen(sample.time)}:`,
    !exact.queued && jobs,
    !exact.busy && held,
    `${showCount(sample.healthy)} healthy; the largest free slice has ${showCount(sample.largest)}`,
  ];
}

export function setUpTimeCharts(run, view, areChipsShared) {
  const exact = findExact(run, areChipsShared);
  const line = (key, name, colour, more) => ({
    steps: exact[key] || stepsOfSamples(run.samples, key),
    name,
    colour,
    ...more,
  });
  const describe = time => describeMoment(run, exact, time);
  addTimeChart(byId('plots'), run, view, {
    id: 'utilisation',
    title: 'Utilisation',
    note:
      !exact.isTimelineWhole &&
      (exact.busy ? 'only the held chips are exact; the rest is sampled' : 'sampled'),
    whole: run.fleet.chips,
    show: chips => showPercent(chips / run.fleet.chips),
    describe,
    lines: [
      line('busy', 'held by jobs', COLOURS.blue, {isFilled: true}),
      line('largest', 'largest free slice', COLOURS.orange),
      line('healthy', 'healthy', COLOURS.ink, {dash: DASHED}),
    ],
  });
  addTimeChart(byId('plots'), run, view, {
    id: 'queue',
    title: 'Queue',
    note: !exact.running && 'sampled',
    show: showCount,
    isCount: true,
    describe,
    lines: [
      line('queued', 'jobs queued', COLOURS.orange, {isFilled: true}),
      line('running', 'jobs running', COLOURS.blue),
    ],
  });
}
