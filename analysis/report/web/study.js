// What the pages of all studies share.
import {showComparison} from './comparison.js';
import {addTo, hint, html, pageData, showHeader, table} from './dom.js';
import {counted, showCount, showPercent} from './format.js';
import {showSweep} from './sweep.js';
import {showSetting} from './sweep_data.js';

function showReplications({points, replications}) {
  if (!points) return counted(replications, 'paired replication');
  const [least, most] = [Math.min, Math.max].map(pick => pick(...points.map(point => point[0])));
  const fewest = least < most ? `${showCount(least)} to ` : '';
  return `${counted(points.length, 'point')} of ${fewest}${counted(most, 'replication')}`;
}

function showStudy(data) {
  showHeader({
    kind: data.kind,
    title: data.name,
    facts: [
      showReplications(data),
      `${showPercent(data.confidence)} intervals`,
      data.precision && `to within ${showPercent(data.precision)}`,
      data.exact && 'exact',
      ...Object.entries(data.set || {}).map(([path, value]) => `${path} = ${showSetting(value)}`),
      `seed ${data.seed}`,
      `version ${data.version}`,
    ],
  });
  const describe = (data.points ? showSweep : showComparison)(data);
  if (data.columns.length < data.metrics) {
    addTo(
      'omissions',
      html(
        'p',
        {},
        `This page has ${showCount(data.columns.length)} of ${showCount(data.metrics)} metrics. `,
        '--metric puts one first, and study.json has them all.',
      ),
    );
  }
  if (data.failed > 0) {
    addTo(
      'failures',
      html('p', {class: 'bad'}, `${counted(data.failed, 'run')} failed, and gave no figures.`),
      table(
        [['Where', 'text'], ['Replication'], ['Error', 'text']],
        data.failures.map(it => [describe(it.where), showCount(it.replication), it.error]),
      ),
      data.failed > data.failures.length && hint('runs.csv lists them all.'),
    );
  }
}

showStudy(pageData());
