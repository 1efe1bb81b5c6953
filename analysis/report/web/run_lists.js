// The jobs that waited longest and the faults that cost most, each with a jump to it.
import {actionButton, addTo, bestOf, hint, paragraph, table} from './dom.js';
import {counted, showAmount, showCount, showPercent} from './format.js';
import {describeHits, faultTitle, waitKind} from './run_text.js';

// page/history.c keeps the jobs of this many waits whole, however large the run.
const LISTED = 10;
const MAX_WAIT_REASONS = 3;

// The highest first, and none without a score.
function highest(items, score) {
  const best = [];
  for (const item of items) {
    const value = score(item);
    if (value <= (best.length === LISTED ? best[LISTED - 1].value : 0)) continue;
    best.push({item, value});
    best.sort((a, b) => b.value - a.value).splice(LISTED);
  }
  return best;
}

const queuedFor = attempt => attempt.start - attempt.queued;
const waitOf = job => job.attempts.reduce((sum, attempt) => sum + queuedFor(attempt), 0);
const lengthOf = wait => wait.to - wait.from;

// Each kind of reason, in the words of its longest wait.
function explainWaits(run, job, total) {
  const kinds = new Map();
  for (const wait of job.attempts.flatMap(attempt => attempt.waits)) {
    const {length = 0, longest = wait} = kinds.get(waitKind(run, wait)) || {};
    kinds.set(waitKind(run, wait), {
      length: length + lengthOf(wait),
      longest: bestOf([longest, wait], lengthOf),
    });
  }
  return [...kinds.values()]
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_WAIT_REASONS)
    .map(({length, longest}) =>
      paragraph(kinds.size > 1 && `${showPercent(length / total)} `, run.text(longest.reason)),
    );
}

export function showLongestWaits(run, search) {
  const rows = highest(run.jobs, waitOf).map(({item: job, value}) => {
    const longest = bestOf(job.attempts, queuedFor);
    const stays = job.attempts.filter(attempt => queuedFor(attempt) > 0).length;
    const last = job.attempts[job.attempts.length - 1];
    return [
      actionButton(run.text(job.name), () =>
        search.reveal(job, (longest.queued + longest.start) / 2),
      ),
      [
        run.showLength(value),
        stays > 1 && hint(`in ${counted(stays, 'stay')}`),
        !last.ran && last.ending === '' && hint('still queued'),
      ],
      showCount(job.size),
      run.showLength(job.from),
      explainWaits(run, job, value),
    ];
  });
  if (rows.length === 0) return;
  addTo(
    'longest-waits',
    table([['Job', 'text'], ['Waited'], ['Chips'], ['Came at'], ['Why', 'text long']], rows),
  );
}

export function showWorstFaults(run, search) {
  const {hits} = run;
  // One that stopped a job at no cost is listed too.
  const worst = highest(hits.stopped.keys(), fault => hits.costOf(fault) + Number.MIN_VALUE);
  if (worst.length === 0) return;
  const unit = worst[0].value >= 3600 * run.ticksPerS ? 3600 : 1;
  const rows = worst.map(({item: fault}) => [
    actionButton(faultTitle(run, fault), () => search.reveal(fault)),
    run.showLength(fault.from),
    showAmount(hits.costOf(fault) / run.ticksPerS / unit),
    describeHits(run, fault).map(line => paragraph(line)),
  ]);
  const cost = unit > 1 ? 'Chip-hours' : 'Chip-seconds';
  addTo(
    'worst-faults',
    table([['Fault', 'text'], ['At'], [cost], ['Jobs', 'text long']], rows),
    hint(
      `${showCount(hits.stopped.size)} of ${counted(run.faults.length, 'event')} on this page ` +
        'stopped a job. The cost is the work undone, and the time that its jobs stayed broken.',
    ),
  );
}
