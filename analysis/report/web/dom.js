// Builds the page's elements. Text only ever becomes a text node, so no name can be markup.
import {showCount} from './format.js';

export const byId = id => document.getElementById(id);
export const pageData = () => JSON.parse(byId('data').textContent);
export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
export const lineHeight = () => Math.round(1.3 * rem());
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

// The first of the items with the highest score.
export const bestOf = (items, score) => items.reduce((a, b) => (score(b) > score(a) ? b : a));

// A name must not reorder or break the text around it.
export const printable = text => String(text).replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');

export function fill(node, ...children) {
  const present = children.flat(3).filter(child => child || child === 0);
  node.replaceChildren(...present.map(child => (child instanceof Node ? child : printable(child))));
  return node;
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS(byId('shapes').namespaceURI, tag), attributes, children);

// Adds to a section, and shows it.
export function addTo(id, ...children) {
  byId(id).hidden = false;
  byId(id).append(...children.filter(Boolean));
}

export const paragraph = (...children) => html('p', {}, ...children);
export const strong = text => html('strong', {}, text);
export const hint = text => html('p', {class: 'hint'}, text);

export function actionButton(label, act, attributes = {class: 'link'}) {
  const node = html('button', attributes, label);
  node.addEventListener('click', act);
  return node;
}

// A dotted path that may wrap after its dots.
export const breakable = path => path.split(/(?<=\.)/).map(part => [part, html('wbr')]);

// A list under a heading, of `most` items at most.
export const shortList = (heading, items, most, show) => [
  html('h3', {}, heading),
  html(
    'ul',
    {class: 'short-list'},
    items.slice(0, most).map(item => html('li', {}, show(item))),
  ),
  items.length > most && hint(`and ${showCount(items.length - most)} more`),
];

// A box at the top of the page, whose first words are bold.
export const showNotice = (id, lead, ...rest) => addTo(id, paragraph(strong(lead), ' ', rest));

// Each column is [heading, class]. A row is its cells, or {cells, kind}.
export function table(columns, rows) {
  const cells = (tag, items) => items.map((item, i) => html(tag, {class: columns[i][1]}, item));
  const headings = columns.map(([heading]) => heading);
  const body = rows.map(row => html('tr', {class: row.kind}, cells('td', row.cells || row)));
  const head = html('thead', {}, html('tr', {}, cells('th', headings)));
  return html('div', {class: 'scroll'}, html('table', {}, head, html('tbody', {}, body)));
}

// Each part is [from, to, background], as shares of the cell.
export const bar = (...parts) =>
  html(
    'div',
    {class: 'bar'},
    parts.map(([from, to, background]) =>
      html('span', {
        style: `left:${100 * from}%;width:${100 * (to - from)}%;background:${background}`,
      }),
    ),
  );

export const tile = (name, value, meaning) =>
  html(
    'div',
    {class: 'tile'},
    html('h2', {}, name),
    html('p', {class: 'value', style: `--letters:${value.length}`}, value),
    hint(meaning),
  );

export const verdict = (good, yes, no) =>
  html('span', {class: good ? 'good' : 'bad'}, good ? `✓ ${yes}` : `✗ ${no}`);

export const options = (select, names) =>
  fill(
    select,
    names.map((name, index) => html('option', {value: index}, name)),
  );

export function showHeader({kind, title, note, facts}) {
  fill(byId('eyebrow'), `podsim ${kind}`);
  fill(byId('title'), title);
  fill(byId('note'), note).hidden = !note;
  fill(
    byId('facts'),
    facts.filter(Boolean).map(fact => html('li', {}, fact)),
  );
}

// Draws now, and again when the page's width or its zoom changes. A browser may shrink the window
// to nothing for a moment, as when it takes a picture of the whole page.
export function drawToFit(draw) {
  const size = () => `${document.body.clientWidth} ${window.devicePixelRatio}`;
  let drawn = size();
  draw();
  window.addEventListener('resize', () => {
    if (size() === drawn || window.innerWidth < 100) return;
    drawn = size();
    draw();
  });
}

// `keys` maps a key's name to what it does.
export function onKeys(node, keys, applies = () => true) {
  node.addEventListener('keydown', event => {
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    if (!applies(event)) return;
    event.preventDefault();
    keys[event.key]();
  });
}

// Makes a button play and pause. `step` returns whether there is more to come.
export function playButton(button, pauseMs, rewind, step) {
  let timer = 0;
  const stop = () => {
    clearTimeout(timer);
    timer = 0;
    fill(button, 'Play');
  };
  const tick = () => {
    timer = setTimeout(() => (step() ? tick() : stop()), pauseMs);
  };
  button.addEventListener('click', () => {
    if (timer) {
      stop();
    } else {
      fill(button, 'Pause');
      rewind();
      tick();
    }
  });
}
