// Numbers for people, as the terminal shows them. What is not a number is a dash.

const orDash = show => value => {
  if (!Number.isFinite(value)) return '–';
  return value < 0 ? `−${show(-value)}` : show(value);
};

const grouped = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
export const showCount = orDash(value => grouped.format(value));
export const showAmount = orDash(value =>
  value >= 999.5 ? showCount(value) : String(Number(value.toPrecision(3))),
);
export const counted = (count, noun) => `${showCount(count)} ${noun}${count === 1 ? '' : 's'}`;

// For a mean that only some of the runs gave; otherwise empty.
export const showCoverage = (count, runs) =>
  count > 0 && count < runs ? `over ${showCount(count)} of ${counted(runs, 'run')}` : '';

// Leaves out the parts that are false or empty.
export const joined = (joint, parts) => parts.filter(Boolean).join(joint);

function scaled(value, step, prefixes, unit) {
  let prefix = 0;
  for (; Math.round(value) >= step && prefix + 1 < prefixes.length; prefix++) value /= step;
  return `${showAmount(value)} ${prefixes[prefix]}${unit}`;
}

const metric = unit => orDash(value => scaled(value, 1000, ['', 'k', 'M', 'G', 'T', 'P'], unit));
export const showRate = metric('B/s');
export const showPower = metric('W');
export const showEnergy = joules => metric('Wh')(joules === null ? NaN : joules / 3600);
export const showBytes = orDash(value => scaled(value, 1024, ['', 'Ki', 'Mi', 'Gi', 'Ti'], 'B'));

export const showDollars = orDash(usd => {
  if (usd >= 1e6) return `$${scaled(usd / 1e6, 1000, ['million', 'billion', 'trillion'], '')}`;
  return `$${usd >= 0.1 && usd < 100 ? usd.toFixed(2) : showAmount(usd)}`;
});

// Nearly all and nearly none never look like all and none.
export const showPercent = orDash(share => {
  const percent = 100 * share;
  if (percent >= 99.95 && percent < 100 - 1e-9) return `${Math.min(percent, 99.99).toFixed(2)}%`;
  return percent > 0 && percent < 0.001 ? '<0.001%' : `${showAmount(percent)}%`;
});

const TIME_UNITS = [
  ['y', 365 * 86400],
  ['d', 86400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
];

// Every unit that it takes to tell times `grain` apart, as in "2 d 3 h 15 min".
export function showInstant(seconds, grain) {
  if (seconds === 0) return '0 s';
  if (seconds < 1) {
    const [unit, size] = [
      ['ms', 1e-3],
      ['µs', 1e-6],
    ].find(it => seconds >= it[1]) || ['ns', 1e-9];
    const digits = Math.max(0, Math.ceil(Math.log10(size / grain) - 1e-9));
    return `${Number((seconds / size).toFixed(Math.min(digits, 9)))} ${unit}`;
  }
  const perSecond = 10 ** Math.max(0, Math.min(9, Math.ceil(-Math.log10(grain) - 1e-9)));
  let left = Math.round(seconds * perSecond);
  const parts = TIME_UNITS.map(([unit, size]) => {
    const count = size > 1 ? Math.floor(left / (size * perSecond)) : left / perSecond;
    left -= count * size * perSecond;
    return count > 0 ? `${count} ${unit}` : '';
  });
  return joined(' ', parts);
}

// A length of time: three digits, or two neighbouring units.
export const showTime = orDash(seconds => {
  if (seconds === 0) return '0 s';
  if (seconds < 59.95) return scaled(seconds * 1e9, 1000, ['n', 'µ', 'm', ''], 's');
  const large = TIME_UNITS.findIndex(([, size]) => Math.round(seconds) >= size);
  const grain = TIME_UNITS[seconds >= 100 * TIME_UNITS[large][1] ? large : large + 1][1];
  return showInstant(Math.round(seconds / grain) * grain, grain);
});

// Shortens names to so many letters. Each loses its middle, unless that would make two alike; those
// keep the part in which they differ.
export function tellApart(names, most) {
  const all = names.map(name => [...name]);
  const [head, tail] = [Math.ceil((most - 1) / 2), Math.max(1, Math.floor((most - 1) / 2))];
  const short = all.map(letters =>
    (letters.length > most
      ? [...letters.slice(0, head), '…', ...letters.slice(-tail)]
      : letters
    ).join(''),
  );
  return all.map((letters, i) => {
    const twins = all.filter((_, j) => short[j] === short[i] && names[j] !== names[i]);
    if (twins.length === 0) return short[i];
    const differs = letters.findIndex((letter, at) => twins.some(twin => twin[at] !== letter));
    const from = Math.max(0, (differs < 0 ? letters.length : differs) - (most >> 2));
    return `…${letters.slice(from, from + most - 2).join('')}…`;
  });
}
