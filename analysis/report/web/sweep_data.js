// The points of a sweep or a plan, and its metrics.
import {formatterOf, showLimits, unitOfMetric} from './metrics.js';
import {joined, showCoverage, showPercent} from './format.js';

export const showSetting = value => (typeof value === 'string' ? value : JSON.stringify(value));

export const interval = ([mean, low, high]) => ({mean, low, high});

// In a study that an earlier podsim stored, an interval may reach values that no metric takes.
const clipInterval = ([mean, low, high], unit) =>
  low === null
    ? [mean, low, high]
    : [mean, Math.max(low, 0), unit === 'share' ? Math.min(high, 1) : high];

// A metric is {name, unit, show, at}, where `at` gives its interval and limits at a point, and its
// `coverage` if the mean is over only some of the runs.
function meanOf({path, values, judged}, points) {
  const unit = unitOfMetric(path);
  return {
    name: path,
    unit,
    show: formatterOf(path),
    isExpected: judged.length > 0,
    at: point => {
      const [min, max, chance, share, verdict] = judged[point] || [];
      const isUnproven = Boolean(chance) && interval(share).low < chance;
      const {replications, failures} = points[point];
      const [, , , count = replications] = values[point];
      const coverage = showCoverage(count, replications + failures);
      const value = interval(clipInterval(values[point], unit));
      // A limit with a chance is on each run, and says nothing of where their mean should lie.
      const limits = {min, max, chance};
      return {...value, ...(chance ? {} : limits), coverage, limits, verdict, isUnproven};
    },
  };
}

// As in "at most 2 h in 95% of runs".
export const showTarget = ({limits}, show) =>
  joined(' ', [
    showLimits(limits, show),
    limits.chance && `in ${showPercent(limits.chance)} of runs`,
  ]);

function chanceOf({path, judged}) {
  const [min, max] = judged.find(Boolean);
  const isFixed = judged.every(it => it && it[0] === min && it[1] === max);
  const limit = isFixed ? showLimits({min, max}, formatterOf(path)) : 'within its limit';
  return {
    name: `chance that ${path} is ${limit}`,
    path,
    unit: 'share',
    show: showPercent,
    at: point => {
      const [, , chance, share, verdict] = judged[point] || [];
      return share ? {...interval(share), min: chance, verdict} : {};
    },
  };
}

export class Sweep {
  constructor(data) {
    // The last setting changes fastest.
    let stride = data.points.length;
    this.settings = data.varied.map(({path, values, positions}) => ({
      path,
      labels: values.map(showSetting),
      positions,
      stride: (stride /= values.length),
    }));
    this.points = data.points.map(
      ([replications, verdict, chance, isImprecise, failures, starved, reason, firstMisses]) => ({
        replications,
        verdict,
        chance: interval(chance),
        isImprecise,
        failures,
        starved,
        reason,
        firstMisses,
      }),
    );

    const means = data.columns.map(column => meanOf(column, this.points));
    const chances = data.columns
      .filter(({judged}) => judged.some(it => it && it[2] !== null))
      .map(chanceOf);
    this.chance = this.points.some(point => point.verdict) && {
      name: 'chance of meeting every limit',
      unit: 'share',
      show: showPercent,
      at: point => this.points[point].chance,
    };
    this.shown = means.filter(({name}) => data.shown.some(it => it && it.metric === name));
    this.expected = means.filter(metric => metric.isExpected);
    // What is judged: a mean, or else the chance that a run is within its limits.
    const judgedBy = metric => chances.find(({path}) => path === metric.name) || metric;
    this.targets = this.expected.map(judgedBy);
    const first = this.shown.slice(0, 1);
    const isChanceNew = !(chances.length === 1 && this.expected.length === 1);
    this.leading = [
      ...new Set([
        ...first.map(judgedBy),
        ...first,
        isChanceNew && this.chance,
        ...chances,
        ...this.shown,
      ]),
    ].filter(Boolean);
    this.metrics = [...new Set([...this.leading, ...means])];

    // For each combination of the other settings, the first value of the last that is met, or -1.
    const length =
      this.settings.length > 0 ? this.settings[this.settings.length - 1].labels.length : 1;
    this.searches =
      data.kind !== 'plan' || data.minimize
        ? []
        : Array.from({length: this.points.length / length}, (_, i) => {
            const found = this.points
              .slice(i * length, (i + 1) * length)
              .findIndex(point => point.verdict === 'met');
            return {first: i * length, answer: found < 0 ? -1 : i * length + found};
          });
    this.minimize = data.minimize;
    this.answers = new Set(
      data.minimize ? [data.minimize.point] : this.searches.map(search => search.answer),
    );
  }

  // The limits that a point does not meet, each in words.
  missesAt(point) {
    return this.expected.flatMap(metric => {
      const found = metric.at(point);
      const isMet = !['missed', 'unsure'].includes(found.verdict);
      return isMet ? [] : `${metric.name} should be ${showTarget(found, metric.show)}`;
    });
  }

  valueAt(point, setting) {
    return setting.labels[Math.floor(point / setting.stride) % setting.labels.length];
  }

  describe(point, settings = this.settings) {
    return (
      settings.map(setting => `${setting.path} = ${this.valueAt(point, setting)}`).join(', ') ||
      'The scenario'
    );
  }
}

export const hasRange = ({low, high}) => Number.isFinite(low) && low !== high;
export const showRange = ({low, high}, show) => `${show(low)} to ${show(high)}`;
export const showInterval = (value, show) =>
  joined(' ', [show(value.mean), hasRange(value) && `(${showRange(value, show)})`, value.coverage]);
