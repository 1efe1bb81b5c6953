// Services, teams, pools, elastic jobs, power, repairs and cost, each over time.
import {PALETTE} from './chart.js';
import {addTo, hint, html} from './dom.js';
import {showAmount, showCount, showDollars, showPercent, showPower, showTime} from './format.js';
import {COLOURS} from './paint.js';
import {showPeriodCosts} from './period_costs.js';
import {stepsOfSpans} from './run_steps.js';
import {isEverAboveZero, ownersOf} from './series_data.js';
import {addTimeChart, DASHED, followView} from './time_chart.js';

const MAX_ELASTIC_JOBS = 6;
const COUNTS = {show: showAmount, isCount: true};

const stepCount = steps => (steps ? steps.times.length : 0);
const filled = (name, steps, colour = COLOURS.blue) => ({name, steps, colour, isFilled: true});
const limit = (name, steps) => ({name, steps, colour: COLOURS.ink, dash: DASHED});

const latencyChart = (title, series, key) => ({
  title,
  show: showTime,
  lines: [
    {name: 'median', steps: series.get(`${key}_p50_s`), colour: COLOURS.blue, way: 'max'},
    {name: 'p99', steps: series.get(`${key}_p99_s`), colour: COLOURS.red, way: 'max'},
    {...limit('target', series.get(`${key}_target_s`)), isTarget: true},
  ],
});

const serviceCharts = ({title, series}) => [
  {
    title: `${title}: requests a second`,
    show: showAmount,
    lines: [
      filled('arrived', series.get('requests_per_s')),
      isEverAboveZero(series.get('dropped_per_s')) &&
        filled('dropped', series.get('dropped_per_s'), COLOURS.red),
    ],
  },
  {
    title: `${title}: replicas`,
    ...COUNTS,
    lines: [
      filled('serving', series.get('replicas')),
      limit('wanted', series.get('wanted_replicas')),
    ],
  },
  latencyChart(`${title}: time to first token`, series, 'ttft'),
  isEverAboveZero(series.get('tpot_p99_s')) &&
    latencyChart(`${title}: time for each later token`, series, 'tpot'),
  series.has('within_targets') && {
    title: `${title}: requests within the targets`,
    show: showPercent,
    whole: 1,
    lines: [{...filled('of those that ended', series.get('within_targets')), way: 'min'}],
  },
];

const teamChart = ({title, series}) => ({
  title: `${title}: chips against its quota`,
  ...COUNTS,
  lines: [filled('held', series.get('held_chips')), limit('quota', series.get('quota_chips'))],
});

const poolChart = ({title, series}) => ({
  title: `${title}: chips`,
  ...COUNTS,
  lines: [
    filled('held', series.get('held_chips')),
    limit('held or free', series.get('held_or_free_chips')),
  ],
});

const powerChart = ({title, series}) => ({
  title: `${title}: power`,
  show: showPower,
  lines: [
    {...filled('drawn', series.get('power_w'), COLOURS.orange), way: 'max'},
    limit('cap', series.get('power_cap_w')),
  ],
});

const repairCharts = ({series}) =>
  [
    ['Chips down', 'failed or unhealthy', 'down_chips', COLOURS.red],
    ['Repairs that wait for a crew', 'waiting', 'waiting_repairs', COLOURS.purple],
  ].map(
    ([title, name, key, colour]) =>
      isEverAboveZero(series.get(key)) && {
        title,
        ...COUNTS,
        lines: [filled(name, series.get(key), colour)],
      },
  );

const costChart = pools =>
  pools.some(({series}) => isEverAboveZero(series.get('cost_usd_per_hour'))) && {
    title: 'Cost an hour',
    show: showDollars,
    isStacked: true,
    lines: pools.map(({title, series}, i) =>
      filled(title, series.get('cost_usd_per_hour'), PALETTE[i % PALETTE.length]),
    ),
  };

function elasticChart(run, job) {
  const sizeOf = attempt => run.sizeOf(attempt);
  const most = job.attempts.reduce((size, it) => Math.max(size, it.ran ? sizeOf(it) : 0), 0);
  return {
    title: `${run.text(job.name)}: chips`,
    ...COUNTS,
    lines: [
      filled('held', stepsOfSpans(job.attempts, run.end, ['start', 'free'], sizeOf)),
      limit('its most', {times: [job.from, job.to], values: [most, NaN]}),
    ],
  };
}

// The largest of those that were resized, or that ran at several sizes.
function findElasticJobs(run) {
  if (!run.sampling.runs.whole || !run.sampling.places.whole) return [];
  const sizesOf = job => new Set(job.attempts.filter(it => it.chips).map(it => run.sizeOf(it)));
  return run.jobs
    .filter(job => job.attempts.length > 1 && sizesOf(job).size > 1)
    .sort((a, b) => b.size * (b.to - b.from) - a.size * (a.to - a.from));
}

const leftOut = ({count, entries}, file = 'series.json') =>
  count > entries.length && hint(`${showCount(count - entries.length)} more are in ${file}.`);

export function setUpSeriesCharts(run, view, {series}) {
  const addCharts = (id, wanted, ...notes) => {
    const charts = wanted.filter(Boolean);
    if (charts.length === 0) return;
    const plots = html('div', {class: 'plots'});
    addTo(id, plots, ...notes);
    charts.forEach(chart => addTimeChart(plots, run, view, chart));
    followView(plots, view);
  };
  const pools = ownersOf(series.pool);
  const capped = pools.filter(pool => pool.series.has('power_cap_w'));
  const elastic = findElasticJobs(run);
  const entries = elastic.slice(0, MAX_ELASTIC_JOBS);
  addCharts(
    'services',
    ownersOf(series.service).flatMap(serviceCharts),
    hint(
      'Each figure is of one minute, in which those requests ended. A latency over four times ' +
        'its target goes off the top; point at it for its value.',
    ),
    leftOut(series.service),
  );
  addCharts(
    'by-team',
    ownersOf(series.team).map(teamChart),
    hint('Above its quota a team borrows, and below it, it may lend.'),
    leftOut(series.team),
  );
  addCharts('pools', series.pool.count > 1 ? pools.map(poolChart) : [], leftOut(series.pool));
  addCharts(
    'elastic',
    entries.map(job => elasticChart(run, job)),
    leftOut({count: elastic.length, entries}, 'attempts.csv'),
  );
  const fleet = ownersOf(series.fleet).map(owner => ({...owner, title: 'The fleet'}));
  const isOnlyCapped = series.pool.count === 1 && capped.length === 1;
  const powered = [...(isOnlyCapped ? [] : fleet), ...capped];
  addCharts('power', [
    ...powered.filter(it => isEverAboveZero(it.series.get('power_w'))).map(powerChart),
    ...fleet.flatMap(repairCharts),
  ]);
  showPeriodCosts(run, ownersOf(series.period), leftOut(series.period));
  const varies = pool => stepCount(pool.series.get('cost_usd_per_hour')) > 1;
  addCharts(
    'cost',
    [(pools.length > 1 || pools.some(varies)) && costChart(pools)],
    leftOut(series.pool),
  );
}
