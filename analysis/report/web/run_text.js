// Jobs and faults in words.
import {jobsOf} from './fault_hits.js';
import {counted, joined, showCount, showPercent, showPower, showRate} from './format.js';

const STATUSES = ['available', 'busy', 'maintenance', 'error', 'offline'];
const MAX_ATTEMPTS_SHOWN = 3;
const MAX_JOBS_NAMED = 5;

const capitalised = word => `${word[0].toUpperCase()}${word.slice(1)}`;

// A reason starts with its kind, as in "capacity: too few chips are free".
export const waitKind = (run, wait) => run.text(wait.reason).split(':')[0];

export const showEffect = ({kind, value}) =>
  ({
    fail: () => 'failed',
    drain: () => 'drained',
    health: () => `at ${showPercent(value)} health`,
    degrade: () => `at ${showPercent(value)} bandwidth`,
    load: () => `under ${showPercent(value)} load`,
    traffic: () => `with ${showRate(value)} of traffic`,
    power: () => `at ${showPower(value)}`,
    status: () => `in status ${STATUSES[value]}`,
    repair: () => 'repaired',
    corrupt: () => 'corrupted its jobs',
    absent: () => 'out of service',
  })[kind]();

export const faultTitle = (run, fault) => `${run.text(fault.target)} ${showEffect(fault)}`;

const showNames = (run, jobs) =>
  joined(' ', [
    jobs
      .slice(0, MAX_JOBS_NAMED)
      .map(job => run.text(job.name))
      .join(', '),
    jobs.length > MAX_JOBS_NAMED && `and ${showCount(jobs.length - MAX_JOBS_NAMED)} more`,
  ]);

// Whom a fault stopped, and who ran on under it.
export function describeHits(run, fault) {
  const stopped = ['broke', 'moved', 'evicted', 'resized'].flatMap(ending => {
    const jobs = jobsOf(run.hits.of(fault).filter(attempt => attempt.ending === ending));
    return jobs.length > 0 ? `${capitalised(ending)} ${showNames(run, jobs)}` : [];
  });
  const spared = run.hits.sparedBy(fault);
  const lines = [...stopped, spared.length > 0 && `Under it ran ${showNames(run, spared)}`];
  if (lines.some(Boolean) || fault.kind === 'repair') return lines.filter(Boolean);
  if (!run.sampling.runs.whole || !run.sampling.places.whole) return ['It hit no job on this page'];
  return [fault.scope === 'chips' ? 'It hit no job' : 'It stopped no job'];
}

export function describeFault(run, fault) {
  const from = run.showWhen(fault.from);
  const length = fault.lasts ? 'to the end' : `for ${run.showLength(fault.to - fault.from)}`;
  return [
    faultTitle(run, fault),
    fault.name && `Event: ${run.text(fault.name)}`,
    fault.to > fault.from ? `From ${from}, ${length}` : `At ${from}`,
    fault.partialEnds.length > 0 && 'Some of it was repaired or replaced sooner',
    ...describeHits(run, fault),
  ];
}

function describeAttempt(run, attempt) {
  const {ending, start, stop, free, lost} = attempt;
  const lines = attempt.waits.map(
    wait => `Waited ${run.showLength(wait.to - wait.from)} – ${run.text(wait.reason)}`,
  );
  if (attempt.ran) {
    lines.push(
      `Ran for ${run.showLength(stop - start)} from ${run.showWhen(start)} – ` +
        run.text(attempt.whyStarted),
    );
  }
  if (ending === '') return [...lines, `Still ${attempt.ran ? 'running' : 'queued'} at the end`];
  const causes = joined('; ', [
    run.text(attempt.whyStopped),
    lost > 0 && `${run.showLength(lost)} of work lost`,
    free > stop && `kept its chips for ${run.showLength(free - stop)}`,
  ]);
  return [...lines, `${capitalised(ending)} at ${run.showWhen(stop)}${causes && ` – ${causes}`}`];
}

// Of a job with many runs, only those from about `time` on.
export function describeJob(run, job, time) {
  const {attempts} = job;
  const current = Math.max(
    0,
    attempts.findIndex(attempt => attempt.free >= time),
  );
  const first = Math.max(0, Math.min(current, attempts.length - MAX_ATTEMPTS_SHOWN));
  const later = attempts.length - first - MAX_ATTEMPTS_SHOWN;
  return [
    run.text(job.name),
    joined(', ', [
      counted(job.size, 'chip'),
      job.slice && `slice ${run.text(job.slice)}`,
      job.user && `user ${run.text(job.user)}`,
      job.priority && `priority ${job.priority}`,
      `queued at ${run.showWhen(job.from)}`,
    ]),
    first > 0 && `… ${counted(first, 'earlier run')}`,
    ...attempts
      .slice(first, first + MAX_ATTEMPTS_SHOWN)
      .flatMap(attempt => describeAttempt(run, attempt)),
    later > 0 && `… ${counted(later, 'later run')}`,
  ];
}
