// What a plan found.
import {addTo, breakable, hint, html, paragraph, strong, table, verdict} from './dom.js';
import {formatterOf} from './metrics.js';
import {counted, joined, showCount, showDollars, showPercent} from './format.js';
import {interval, showInterval, showTarget} from './sweep_data.js';

const MAX_SEARCHES = 100;
const MAX_REASONS = 5;

// What is expected, and at an answer, what was found.
function expectationTable(sweep, answer) {
  const rows = sweep.expected.map((metric, i) => {
    const found = metric.at(Math.max(answer, 0));
    const target = sweep.targets[i];
    const there =
      answer >= 0 &&
      (target === metric
        ? `a mean of ${showInterval(found, metric.show)}`
        : `so in ${showInterval(target.at(answer), showPercent)} of runs`);
    return [breakable(metric.name), showTarget(found, metric.show), there];
  });
  return table(
    [
      ['Figure', 'text'],
      ['Expected', 'text'],
      [answer >= 0 && 'At the answer', answer >= 0 ? 'text' : 'left'],
    ],
    rows,
  );
}

// With several settings, each combination of the others has its own answer. No one of them is
// the answer, since the others may be what a planner cannot choose.
function showEachAnswer(sweep) {
  const [others, searched] = [sweep.settings.slice(0, -1), sweep.settings.slice(-1)];
  const {searches, points} = sweep;
  const length = points.length / searches.length;
  const rows = searches.slice(0, MAX_SEARCHES).map(({first, answer}) => {
    const before = points.slice(first, answer < 0 ? first + length : answer);
    const unsure = before.findIndex(point => point.verdict === 'unsure');
    const last = first + before.length - 1;
    return [
      breakable(sweep.describe(first, others)),
      answer < 0 ? verdict(false, '', 'none') : strong(sweep.describe(answer, searched)),
      answer >= 0 && showInterval(points[answer].chance, showPercent),
      unsure >= 0
        ? `${sweep.describe(first + unsure, searched)} might do: more replications may settle it`
        : before.length > 0 &&
          `${sweep.describe(last, searched)} misses: ` +
            joined('; ', [...sweep.missesAt(last), points[last].reason]),
    ];
  });
  const columns = [
    ['With', 'text'],
    ['The first that is met', 'text'],
    ['Chance of a run within every limit'],
    ['Before it', 'text long'],
  ];
  const unmet = searches.filter(search => search.answer < 0).length;
  addTo(
    'answer',
    html('h2', {}, 'The answers'),
    html('p', {class: 'answer'}, `One for each ${others.map(it => it.path).join(' and ')}`),
    unmet > 0 &&
      html(
        'p',
        {class: 'bad'},
        `In ${showCount(unmet)} of ${counted(searches.length, 'case')}, none meets the targets.`,
      ),
    table(columns, rows),
    restOf({count: searches.length, entries: rows}),
    expectationTable(sweep, -1),
  );
}

// Points before the answer that their curves alone would not rule out.
const reasons = (sweep, answer) =>
  sweep.points
    .slice(0, answer < 0 ? undefined : answer)
    .flatMap(({reason}, point) =>
      reason ? `${sweep.describe(point)} will not do: ${reason}.` : [],
    )
    .slice(-MAX_REASONS)
    .map(text => paragraph(text));

function explainLast(sweep) {
  const last = sweep.points.length - 1;
  const misses = sweep.missesAt(last);
  return (
    misses.length > 0 &&
    paragraph(`${sweep.describe(last)} is ${sweep.points[last].verdict}: ${misses.join('; ')}.`)
  );
}

const restOf = ({count, entries}) =>
  count > entries.length && hint(`study.json has ${showCount(count - entries.length)} more.`);

function costTable(heading, costs) {
  if (!costs.entries.some(([, [mean]]) => mean > 0)) return [];
  const rows = costs.entries.map(([name, cost]) => [
    name,
    showInterval(interval(cost), showDollars),
  ]);
  return [table([[heading, 'text'], ['Cost']], rows), restOf(costs)];
}

function rivalTable(sweep, heading, rivals) {
  if (rivals.entries.length === 0) return [];
  const {metric, point: answer} = sweep.minimize;
  const rows = rivals.entries.map(([point, difference]) => [
    sweep.describe(point),
    answer >= 0 && showInterval(interval(difference), formatterOf(metric)),
  ]);
  return [table([[heading, 'text'], [answer >= 0 && 'Less the answer']], rows), restOf(rivals)];
}

function showLowest(sweep) {
  const {metric, point, ties, unsure, pools, teams} = sweep.minimize;
  const column = sweep.shown.find(({name}) => name === metric);
  const value = point >= 0 && column && showInterval(column.at(point), column.show);
  addTo(
    'answer',
    html('h2', {}, 'The answer'),
    point >= 0
      ? html('p', {class: 'answer good'}, sweep.describe(point))
      : html('p', {class: 'answer bad'}, 'None meets the expectations'),
    value && paragraph(`Of the points that are met, it has the lowest mean ${metric}: ${value}.`),
    ...rivalTable(sweep, 'Also met, and within luck of it', ties),
    ...rivalTable(sweep, 'Unsure: more replications may show that these will do', unsure),
    ...costTable('Pool', pools),
    ...costTable('Team', teams),
    expectationTable(sweep, point),
    sweep.points.some(it => it.verdict === 'dearer') &&
      hint('A point that is plainly dearer than the answer was stopped early, and not judged.'),
  );
}

function showFirstMet(sweep) {
  const {points} = sweep;
  const answer = points.findIndex(point => point.verdict === 'met');
  const unsure = points.findIndex(point => point.verdict === 'unsure');
  // An earlier podsim called a chance met if every replication met it.
  const basis = () =>
    sweep.expected.some(metric => metric.at(answer).isUnproven)
      ? 'It is the first that is met, but with too few replications to show the chance asked for. '
      : 'It is the first whose whole intervals meet every expectation. ';
  const found = () => [
    html('p', {class: 'answer good'}, sweep.describe(answer)),
    paragraph(
      basis(),
      'The chance that one run is within every limit is ',
      `${showInterval(points[answer].chance, showPercent)}.`,
    ),
  ];
  const mightDo = unsure >= 0 && (answer < 0 || unsure < answer);
  addTo(
    'answer',
    html('h2', {}, 'The answer'),
    ...(answer >= 0 ? found() : [html('p', {class: 'answer bad'}, 'None meets the expectations')]),
    ...reasons(sweep, answer),
    answer < 0 && explainLast(sweep),
    mightDo && paragraph(`${sweep.describe(unsure)} might do: more replications may settle it.`),
    expectationTable(sweep, answer),
  );
}

export function showAnswer(sweep) {
  if (sweep.minimize) showLowest(sweep);
  else if (sweep.searches.length > 1) showEachAnswer(sweep);
  else showFirstMet(sweep);
}
