// A run's metrics: everything on the page that does not move.
import {addTo, bar, breakable, hint, showHeader, showNotice, table, tile, verdict} from './dom.js';
import {accounts, atPath, formatterOf, showLimits} from './metrics.js';
import {describeKind} from './fleet.js';
import {
  counted,
  joined,
  showAmount,
  showCount,
  showDollars,
  showEnergy,
  showPercent,
  showTime,
} from './format.js';
import {COLOURS} from './paint.js';
import {entriesOf, restOf, showGoodput, showGroupTables, unsavedMatters} from './run_groups.js';
import {showLogs} from './run_logs.js';

const [HELD, NOT_HELD] = [true, false].map(accounts);
const RUN_ENDS = {
  completed: 'until no job was left',
  stuck: 'until no job could progress',
  horizon: 'to the limit of simulated time',
};

function showFacts({summary, scenario, pods}) {
  const settings = Object.entries(scenario.scheduler).map(
    ([key, value]) =>
      value && joined(' ', [key.replace('_', ' '), value !== true && String(value)]),
  );
  showHeader({
    kind: 'run',
    title: summary.name,
    note: scenario.note,
    facts: [
      ...pods.slice(0, 6).map(describeKind),
      pods.length > 6 && `and ${pods.length - 6} more pools`,
      `${showTime(summary.end_s)} ${RUN_ENDS[summary.end_reason] || 'simulated'}`,
      ...settings,
      `seed ${summary.seed}`,
      `version ${summary.version}`,
    ],
  });
}

// Results that were stored without `job_goodput` have only the goodput of held chips.
const goodputTile = summary =>
  'job_goodput' in summary
    ? tile('Job goodput', showGoodput(summary), 'of what started jobs asked for was productive')
    : tile(
        'Runtime goodput',
        showPercent(summary.runtime_goodput),
        'of the held time was productive',
      );

function unitCostOf(summary) {
  const [cost, unit] =
    summary.cost_per_million_tokens_usd > 0
      ? [summary.cost_per_million_tokens_usd, 'a million tokens']
      : [summary.cost_per_productive_chip_hour_usd, 'a productive chip-hour'];
  return cost > 0 && `${showDollars(cost)} ${unit}`;
}

const repairsTile = summary =>
  atPath(summary, 'repairs.failures') > 0 &&
  tile(
    'Wait for a crew',
    showTime(atPath(summary, 'repairs.wait_s.mean')),
    `mean of ${counted(summary.repairs.failures, 'repair')}; ` +
      `crews ${showPercent(atPath(summary, 'repairs.utilization'))} busy`,
  );

function showTiles(summary) {
  const {jobs} = summary;
  const problems = [
    jobs.rejected > 0 && `${showCount(jobs.rejected)} rejected`,
    jobs.restarts > 0 && counted(jobs.restarts, 'restart'),
  ];
  addTo(
    'tiles',
    goodputTile(summary),
    tile('Utilisation', showPercent(summary.utilization), 'of all chip time was held by jobs'),
    tile('Fleet goodput', showPercent(summary.fleet_goodput), 'of all chip time was productive'),
    tile(
      'Jobs completed',
      showCount(jobs.completed),
      joined('; ', [`of ${showCount(jobs.submitted)}`, ...problems]),
    ),
    tile(
      'Wait, p95',
      showTime(atPath(jobs, 'wait_s.p95')),
      `mean ${showTime(atPath(jobs, 'wait_s.mean'))}, ` +
        `longest ${showTime(atPath(jobs, 'wait_s.max'))}`,
    ),
    summary.cost_usd > 0 &&
      tile(
        'Cost',
        showDollars(summary.cost_usd),
        joined('; ', [unitCostOf(summary), summary.energy_j > 0 && showEnergy(summary.energy_j)]),
      ),
    !(summary.cost_usd > 0) &&
      summary.energy_j > 0 &&
      tile('Energy', showEnergy(summary.energy_j), 'of the whole fleet, busy or not'),
    repairsTile(summary),
  );
}

function expectationRow([path, judged]) {
  const {value, min, max, met, first_miss: firstMiss} = judged || {};
  const usual = formatterOf(path);
  const isNearMiss = !met && Number.isFinite(value) && [min, max].map(usual).includes(usual(value));
  const show = isNearMiss ? it => String(Number(it.toPrecision(10))) : usual;
  const limits = showLimits({min, max}, show);
  return [verdict(met, 'met', 'missed'), breakable(firstMiss || path), show(value), limits];
}

function showExpectations({met, missed}) {
  if (!met && !missed) return;
  addTo(
    'expectations',
    table(
      [['', 'left'], ['Figure', 'text'], ['Value'], ['Expected', 'left']],
      [...entriesOf(missed), ...entriesOf(met)].map(expectationRow),
    ),
    restOf(missed, 'summary.json, and were missed'),
    restOf(met, 'summary.json, and were met'),
  );
}

function showLedger(chipS) {
  if (!(chipS.total > 0)) {
    addTo('ledger', hint('No time passed.'));
    return;
  }
  const unit = chipS.total >= 3600 ? 3600 : 1;
  const cells = time => [
    showAmount(time / unit),
    time / chipS.total < 0.0005 ? '<0.1%' : `${((100 * time) / chipS.total).toFixed(1)}%`,
  ];
  const largest = Math.max(...Object.keys({...HELD, ...NOT_HELD}).map(name => chipS[name]));
  const group = (title, meanings, colour) => {
    const names = Object.keys(meanings).filter(name => chipS[name] > 1e-12 * chipS.total);
    const sum = names.reduce((total, name) => total + chipS[name], 0);
    return names.length === 0
      ? []
      : [
          {kind: 'total', cells: [title, '', ...cells(sum), '']},
          ...names.map(name => [
            name,
            meanings[name],
            ...cells(chipS[name]),
            bar([0, chipS[name] / largest, name === 'productive' ? COLOURS.blue : colour]),
          ]),
        ];
  };
  addTo(
    'ledger',
    table(
      [
        ['', 'left'],
        ['', 'left hint'],
        [unit > 1 ? 'Chip-hours' : 'Chip-seconds'],
        ['Share'],
        ['', 'wide'],
      ],
      [
        ...group('Held by jobs', HELD, COLOURS.orange),
        ...group('Not held', NOT_HELD, COLOURS.grey),
      ],
    ),
  );
}

function showWaits(sizes) {
  const longest = Math.max(0, ...sizes.map(size => size.wait_s.p95)) || 1;
  const rows = sizes.map(({least, most, jobs, wait_s: wait}) => [
    least === most ? showCount(least) : `${showCount(least)}–${showCount(most)}`,
    showCount(jobs),
    showTime(wait.p50),
    showTime(wait.p95),
    showTime(wait.max),
    wait.p95 > 0 && bar([0, wait.p95 / longest, '#f3cf80'], [0, wait.p50 / longest, '#8a5a00']),
  ]);
  addTo(
    'waits',
    rows.length > 0 &&
      table([['Chips'], ['Jobs'], ['Median'], ['p95'], ['Longest'], ['', 'wide']], rows),
    hint(
      rows.length === 0
        ? 'Every job was rejected.'
        : 'All the time that a job spent queued. The dark bar is the median, and the pale one p95.',
    ),
  );
}

function showWarnings(summary) {
  for (const text of [summary.warnings || []].flat()) {
    showNotice('warnings', 'Warning:', String(text));
  }
  if (!unsavedMatters(summary)) return;
  showNotice(
    'unsaved',
    `${showPercent(summary.unsaved_chip_s / summary.chip_s.productive)} of the productive time ` +
      'is not saved.',
    'It is the work of unfinished jobs since their last checkpoints, which a fault would still ' +
      `undo. Without it, job goodput is ${showPercent(summary.saved_job_goodput)}.`,
  );
}

function showNotCompleted(list) {
  if (!list) return;
  const rows = list.entries.map(([, it]) => [
    atPath(it, 'state'),
    showCount(atPath(it, 'jobs')),
    atPath(it, 'first_job'),
    atPath(it, 'reason'),
  ]);
  addTo(
    'not-completed',
    table([['State', 'left'], ['Jobs'], ['The first', 'text'], ['Reason', 'text']], rows),
    restOf(list, 'summary.json'),
  );
}

// The waits leave rejected jobs out, so a fleet that is too small could look quick.
function showRejections({jobs, not_completed: reasons}) {
  if (!(jobs.rejected > 0)) return;
  const [, first] = entriesOf(reasons).find(([, it]) => atPath(it, 'state') === 'rejected') || [];
  showNotice(
    'rejections',
    `${showCount(jobs.rejected)} of ${counted(jobs.submitted, 'job')} could never run.`,
    first && `${first.first_job} was rejected: ${first.reason}. `,
    'The waits leave out rejected jobs, and “Not completed” below has the reasons.',
  );
}

function showOmissions({runs, faults, places, jobs, shortened}, view, submitted) {
  const some = (kept, of, what) => `${showCount(kept)} of ${showCount(of)} ${what}`;
  const notes = [
    !runs.whole &&
      `The Gantt chart has ${some(jobs, submitted, 'jobs')}, with ` +
        `${some(runs.kept, runs.of, 'stays in the queue')}: ` +
        'the longest runs, and a sample of the rest.',
    !faults.whole && `The page has ${some(faults.kept, faults.of, 'faults')}, chosen by length.`,
    !places.whole && 'The chips of some short jobs are left out.',
    view.isSampled &&
      (view.isWholeAtStops
        ? `The map is whole at ${showCount(view.stops + 1)} evenly spaced times, ` +
          'and stops only at those.'
        : 'The map lacks some jobs or faults.'),
    shortened > 0 && `The middle is cut from ${showCount(shortened)} of the names and reasons.`,
  ].filter(Boolean);
  if (notes.length === 0) return;
  showNotice(
    'omissions',
    'This run is too large to show in full.',
    `${notes.join(' ')} All figures cover the whole run, and events.jsonl has every detail.`,
  );
}

export function showSummary(data, view) {
  const {summary} = data;
  showFacts(data);
  showOmissions(data.history.sifted, view, summary.jobs.submitted);
  showRejections(summary);
  showWarnings(summary);
  showTiles(summary);
  showExpectations(summary);
  showLedger(summary.chip_s);
  showWaits(data.waits);
  if (summary.traces) showLogs(entriesOf(summary.traces), restOf(summary.traces, 'summary.json'));
  showNotCompleted(summary.not_completed);
  showGroupTables(summary);
}
