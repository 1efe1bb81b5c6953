// The page of a comparison.
import {
  addTo,
  breakable,
  byId,
  fill,
  hint,
  html,
  paragraph,
  rem,
  strong,
  svg,
  table,
  verdict,
} from './dom.js';
import {atPath, formatterOf, showLimits, unitOfMetric} from './metrics.js';
import {
  counted,
  showAmount,
  showCount,
  showCoverage,
  showInstant,
  showPercent,
  showTime,
} from './format.js';
import {COLOURS} from './paint.js';

const SIDES = ['a', 'b'];
const MAX_OTHERS = 20;

// A blue disc for a, and a red diamond for b.
const marker = (side, x, y) =>
  svg('path', {
    d: ['M-5,0a5,5 0 1 0 10,0a5,5 0 1 0 -10,0', 'M0,-6.5L6.5,0L0,6.5L-6.5,0Z'][side],
    fill: [COLOURS.blue, COLOURS.red][side],
    stroke: COLOURS.white,
    transform: `translate(${x.toFixed(1)} ${y.toFixed(1)}) scale(${rem() / 16})`,
  });

const signed = show => value => (value > 0 ? `+${show(value)}` : show(value));

// A difference of shares is in points.
const differenceFormatterOf = path =>
  signed(
    unitOfMetric(path) === 'share'
      ? value => (Number.isFinite(value) ? `${showAmount(100 * value)} pt` : '–')
      : formatterOf(path),
  );

const isClear = ({difference: [, low, high]}) => low > 0 || high < 0;

function judge(column) {
  const [mean, low, high] = column.difference;
  if (mean === null) return 'no figure';
  if (mean === 0 && low === high) return 'the same';
  if (low === null) return 'no interval';
  if (!isClear(column)) return 'could be luck';
  const way = mean > 0 ? 'higher' : 'lower';
  if (column.caveat) return [strong(way), `, but ${column.caveat}`];
  if (column.better === 'neither') return strong(way);
  return verdict(column.better === way, 'better', 'worse');
}

function strip(draw) {
  const [width, height] = [9 * rem(), 1.6 * rem()];
  const x = share => 8 + share * (width - 16);
  const upright = (share, dash) =>
    svg('line', {
      class: dash ? 'target' : undefined,
      x1: x(share),
      x2: x(share),
      y1: 0,
      y2: height,
      stroke: COLOURS.ink,
      'stroke-width': dash ? 2 : 1,
      'stroke-dasharray': dash,
    });
  return svg(
    'svg',
    {class: 'strip', width, height, 'aria-hidden': true},
    draw({x, y: height / 2, upright}),
  );
}

// From zero, with the target.
function drawMeans({a, b, expect}) {
  const limits = [atPath(expect, 'min'), atPath(expect, 'max')].filter(Number.isFinite);
  const most = Math.max(a, b, ...limits) || 1;
  return (
    a !== null &&
    strip(({x, y, upright}) => [
      svg('line', {x1: x(0), x2: x(1), y1: y, y2: y, stroke: COLOURS.grey}),
      limits.map(limit => upright(limit / most, '4 2')),
      marker(0, x(a / most), y - 4),
      marker(1, x(b / most), y + 4),
    ])
  );
}

// Zero is in the middle, and each row has a scale of its own.
function drawDifference(column) {
  const [mean, low, high] = column.difference;
  const reach = Math.max(...column.difference.map(Math.abs)) || 1;
  const colour = isClear(column) ? COLOURS.ink : COLOURS.slate;
  return (
    mean !== null &&
    strip(({x, y, upright}) => {
      const at = value => x(0.5 + value / reach / 2);
      return [
        upright(0.5),
        low !== null &&
          svg('path', {
            class: 'interval',
            stroke: colour,
            'stroke-width': 2.5,
            d: `M${at(low)},${y - 5}v10m0,-5H${at(high)}m0,-5v10`,
          }),
        svg('circle', {cx: at(mean), cy: y, r: 4.5, fill: colour}),
      ];
    })
  );
}

function differenceTable(columns, replications) {
  const heading = side =>
    html(
      'span',
      {},
      svg('svg', {width: rem(), height: 0.8 * rem()}, marker(side, rem() / 2, 0.45 * rem())),
      ` ${SIDES[side]}`,
    );
  return table(
    [
      ['Metric', 'text path'],
      [heading(0)],
      [heading(1)],
      ['From zero', 'left'],
      ['b − a'],
      ['', 'left'],
      ['b is', 'text'],
    ],
    columns.map(column => {
      const [show, showGap] = [formatterOf(column.path), differenceFormatterOf(column.path)];
      const [mean, low, high] = column.difference;
      const limits = column.expect && showLimits(column.expect, show);
      return [
        [breakable(column.path), limits && hint(`target: ${limits}`)],
        ...SIDES.map((side, i) => {
          const coverage = showCoverage(column.runs[i], replications);
          return [show(column[side]), coverage && hint(coverage)];
        }),
        drawMeans(column),
        [showGap(mean), low !== high && hint(`${showGap(low)} to ${showGap(high)}`)],
        drawDifference(column),
        judge(column),
      ];
    }),
  );
}

// Those of the whole run come first, and its percentiles after its other metrics.
const detailOf = ({path}) => (path.startsWith('by_') ? 2 : Number(/\.(p\d+|max)$/.test(path)));

function setUpOthers(others, replications) {
  others.sort((a, b) => detailOf(a) - detailOf(b));
  const list = () => {
    const text = byId('find').value.trim().toLowerCase();
    const found = others.filter(
      it => it.path.toLowerCase().includes(text) && (text || byId('all').checked || isClear(it)),
    );
    fill(
      byId('other-table'),
      found.length > 0 ? differenceTable(found.slice(0, MAX_OTHERS), replications) : hint('None.'),
      found.length > MAX_OTHERS &&
        hint(`${showCount(found.length - MAX_OTHERS)} more: search for them by name.`),
    );
  };
  addTo('others');
  byId('find').addEventListener('input', list);
  byId('all').addEventListener('change', list);
  list();
}

function showDivergence({first_divergence: first, replay}) {
  if (!first) {
    const none = 'None: every job fares the same on both sides.';
    addTo('divergence', paragraph(replay ? none : 'No replication ran on both sides.'));
    return;
  }
  const rows = SIDES.map(side => {
    const at = key => atPath(first[side], key);
    return [
      strong(side),
      [strong(at('what')), at('chips') && ` on chips ${String(at('chips')).slice(0, 200)}`],
      at('reason'),
      showCount(at('queued_jobs')),
      showCount(at('busy_chips')),
      showCount(at('healthy_chips')),
      showCount(at('largest_free_slice')),
    ];
  });
  addTo(
    'divergence',
    paragraph(
      'Job ',
      strong(first.job),
      ` at ${showMoment(first.time_s)}, ` +
        `in replication ${first.replication}. Until then, the two sides decided alike.`,
    ),
    table(
      [
        ['Side', 'left'],
        ['Decision', 'text'],
        ['Reason', 'text'],
        ['Jobs queued then'],
        ['Chips held'],
        ['Healthy'],
        ['Largest free slice'],
      ],
      rows,
    ),
  );
}

const showMoment = seconds => showInstant(seconds, Math.min(1, seconds / 1e3));

function describeGap(subject, {jobs, time_s: time, closed_s: closed}) {
  const size = `${counted(Math.abs(jobs), 'job')} ${jobs > 0 ? 'longer' : 'shorter'}`;
  const end =
    closed === null
      ? 'never closed'
      : `closed ${showTime(closed - time)} later, at ${showMoment(closed)}`;
  return `${subject} was up to ${size}, at ${showMoment(time)}; that gap ${end}. `;
}

// An older study has only the widest.
function describeGaps({queue_gap: widest, first_queue_gap: first = widest}) {
  if (!widest || !first || widest.jobs === 0) return [];
  return [
    describeGap('The queue of b', first),
    first.time_s !== widest.time_s && describeGap('Later it', widest),
  ];
}

function showAffected(replay) {
  const jobs = atPath(replay, 'jobs');
  if (!Array.isArray(jobs) || jobs.length === 0) return;
  const keys = {
    finish_s: ['Finish', showTime],
    breaks: ['Breaks', showCount],
    restarts: ['Restarts', showCount],
    wait_s: ['Wait', showTime],
    detect_s: ['Detect', showTime],
    restore_s: ['Restore', showTime],
    lost_s: ['Lost', showTime],
    slowed_s: ['Slowed', showTime],
  };
  const change = (job, key) => {
    const [a, b] = SIDES.map(side => atPath(job, `${side}.${key}`));
    if (a === null || b === null)
      return a === b ? 'in neither' : `only in ${a === null ? 'b' : 'a'}`;
    return Math.abs(b - a) <= 1e-9 * Math.abs(a) ? '' : signed(keys[key][1])(b - a);
  };
  const columns = [['Job', 'text'], ...Object.values(keys).map(([name]) => [name])];
  const rows = jobs.map(job => [
    atPath(job, 'job'),
    ...Object.keys(keys).map(key => change(job, key)),
  ]);
  addTo(
    'affected',
    paragraph(
      `In replication ${replay.replication}, `,
      `${counted(replay.jobs_affected, 'job')} fared differently. `,
      describeGaps(replay),
      'Each cell is b − a.',
    ),
    table(columns, rows.slice(0, 10)),
    rows.length > 10 &&
      html(
        'details',
        {},
        html('summary', {}, `${rows.length - 10} more`),
        table(columns, rows.slice(10)),
      ),
  );
}

// Returns what names a side.
export function showComparison(data) {
  const isLeading = column =>
    column.expect || data.shown.some(it => it && it.metric === column.path);
  const sides = SIDES.map((side, i) => html('li', {}, strong(side), ` is ${data.labels[i]}`));
  addTo(
    'differences',
    html('ul', {}, sides),
    differenceTable(data.columns.filter(isLeading), data.replications),
    hint(
      'Each difference is taken within a replication, on the same arrivals and faults. ' +
        `Its bar is the ${showPercent(data.confidence)} interval: one that crosses zero could be ` +
        `luck.${data.columns.some(it => it.expect) ? ' A dashed line is a target.' : ''}`,
    ),
  );
  showDivergence(data);
  showAffected(data.replay);
  setUpOthers(
    data.columns.filter(column => !isLeading(column)),
    data.replications,
  );
  return side => `side ${SIDES[side]}`;
}
