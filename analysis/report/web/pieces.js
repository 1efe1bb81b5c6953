// Which piece of the data each message carries, and what each chip has gathered or summed so far.
import {byId, fill, lineHeight, rem} from './dom.js';
import {counted} from './format.js';
import {unpackAll} from './packed.js';
import {brush, COLOURS, mix, Painter} from './paint.js';
import {FOLLOWED} from './slice_paint.js';
import {addTooltip} from './tooltip.js';

const REDUCING = ['all_reduce', 'reduce_scatter', 'reduce'];
const MAX_TAGS = 32;
const GROWN = brush(COLOURS.orange);
const NOTHING = brush('#f2f4f7');
const shadeOf = share => brush(share < 1 ? mix('#e3f1fa', COLOURS.sky, share) : COLOURS.blue);

function readMove(input) {
  const [step, chip, to, piece] = [input.next(), input.next(), input.next() - 1, input.next()];
  const sources = [0, 32].flatMap(first => {
    const bits = input.next();
    return [...Array(32).keys()].filter(bit => (bits >>> bit) & 1).map(bit => first + bit);
  });
  return {step, chip, to, piece, sources};
}

// As in "chips 0–2, 7".
function showNumbers(noun, numbers) {
  const runs = [];
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const last = runs[runs.length - 1];
    if (last && last[1] === number - 1) last[1] = number;
    else runs.push([number, number]);
  }
  const texts = runs.map(([from, to]) => (from < to ? `${from}–${to}` : from));
  const shown = texts.length > 6 ? [...texts.slice(0, 5), '…'] : texts;
  return `${noun}${numbers.length > 1 ? 's' : ''} ${shown.join(', ')}`;
}

// A row for each chip. In a reduction or a broadcast, a column is a piece of the data, and a cell
// lists the chips that are summed in it. Otherwise a column is a chip, and a cell lists its pieces.
export class Pieces {
  constructor(data) {
    const {op, ranks} = data.about.results[0];
    this.count = data.pieces;
    this.chips = data.about.chips;
    this.moves = unpackAll(data.moves, readMove);
    this.reduces = REDUCING.includes(op);
    this.isByPiece = this.reduces || op === 'broadcast' || op === 'scatter';
    this.columns = this.isByPiece ? this.count : this.chips;
    const byChip = op === 'all_to_all' ? this.count / ranks : this.count;
    this.whole = this.isByPiece ? (this.reduces ? ranks : 1) : byChip;
    this.roots = new Set(this.moves.flatMap(move => move.sources));
    // A piece that is sent on was only passing through.
    const sent = new Set(this.moves.filter(it => it.to >= 0).map(this.keyOf));
    const isKept = it => !['all_to_all', 'scatter'].includes(op) || !sent.has(this.keyOf(it));
    this.arrivals = this.moves.filter(it => it.to < 0 && isKept(it));
    if (this.count > 0) this.setUp();
  }

  keyOf({chip, piece, sources}) {
    return `${chip} ${piece} ${sources[0]}`;
  }

  setUp() {
    byId('holdings').hidden = false;
    fill(
      byId('holdings-hint'),
      this.reduces
        ? `A cell counts the chips that are summed in that piece; it is dark at ${this.whole}.`
        : 'A cell is dark once the chip has that data.',
      ' Those that grew in this step are marked in orange.',
    );
    addTooltip(byId('pieces'), (x, y) => this.describeCell(x, y));
  }

  // After a step: each is {has, grew}.
  cellsAfter(step) {
    const cells = Array.from({length: this.chips}, (_, chip) =>
      Array.from({length: this.columns}, () => ({
        has: this.isByPiece && this.roots.has(chip) ? [chip] : [],
      })),
    );
    for (const {step: when, chip, piece, sources} of this.arrivals.filter(it => it.step <= step)) {
      const cell = cells[chip][this.isByPiece ? piece : sources[0]];
      const has = this.isByPiece ? sources : [...new Set([...cell.has, piece])];
      if (has.length > cell.has.length)
        Object.assign(cell, {has, grew: cell.grew || when === step});
    }
    return cells;
  }

  // What one chip sends to another in a step.
  describeLoad(step, {from, to}) {
    const moves = this.moves.filter(it => it.step === step && it.chip === from && it.to === to);
    if (moves.length === 0) return '';
    const pieces = showNumbers('piece', [...new Set(moves.map(move => move.piece))]);
    const sources = [...new Set(moves.flatMap(move => move.sources))];
    if (!this.reduces)
      return `${this.count > 1 ? pieces : 'the data'} of ${showNumbers('chip', sources)}`;
    if (moves.some(move => move.sources.length < sources.length)) return `${pieces}, partly summed`;
    const whose = showNumbers('chip', sources);
    return `${pieces}, ${sources.length > 1 ? 'summed over' : 'of'} ${whose}`;
  }

  // For the picture: where each of a few messages has one piece, its column.
  tagsIn(step) {
    const moves = this.moves.filter(it => it.step === step && it.to >= 0);
    const pairs = new Set(moves.map(({chip, to}) => `${chip} ${to}`));
    if (pairs.size < moves.length || moves.length > Math.min(2 * this.chips, MAX_TAGS)) return [];
    return moves.map(({chip, to, piece, sources}) => ({
      from: chip,
      to,
      text: this.isByPiece ? piece : sources[0],
    }));
  }

  describeCell(x, y) {
    const [column, chip] = [(x - this.left) / this.width, (y - this.top) / this.height].map(
      Math.floor,
    );
    const {has} = (this.cells[chip] || [])[column] || {};
    if (!has) return null;
    const what = this.isByPiece ? `piece ${column}` : `the data of chip ${column}`;
    const held = this.reduces ? `Summed over ${showNumbers('chip', has)}` : 'It has it';
    const part = this.isByPiece || this.count === 1 ? held : `It has ${showNumbers('piece', has)}`;
    return [`Chip ${chip}, ${what}`, has.length > 0 ? part : 'It has none of it'];
  }

  draw(step, followed, mostHeight) {
    if (this.count === 0) return;
    const [canvas, line] = [byId('pieces'), lineHeight()];
    [this.left, this.top] = [3.8 * rem(), line];
    this.width = Math.min(2 * line, (canvas.clientWidth - this.left) / this.columns);
    this.height = Math.min(1.5 * line, (mostHeight - line) / this.chips);
    this.cells = this.cellsAfter(step);
    const painter = new Painter(canvas, canvas.clientWidth, line + this.chips * this.height + 2);
    const gap = Math.min(this.width, this.height) > 8 ? 2 : 0;
    const boxes = this.cells.flatMap((row, chip) =>
      row.map((cell, column) => ({
        ...cell,
        x: this.left + column * this.width,
        y: line + chip * this.height,
      })),
    );
    for (const {x, y, has, grew} of boxes) {
      const [right, bottom] = [x + this.width - gap, y + this.height - gap];
      const shade = has.length > 0 ? shadeOf(has.length / this.whole) : NOTHING;
      // A cell that is too small for a frame has a cap.
      const [side, cap] = grew ? [gap > 0 ? 3 : 0, gap > 0 ? 3 : this.height / 3] : [0, 0];
      if (grew) painter.box(x, y, right, bottom, GROWN);
      painter.box(x + side, y + cap, right - side, bottom - side, shade);
    }
    painter.flush();
    this.label(painter, boxes, followed);
    fill(
      byId('holdings-title'),
      this.isByPiece
        ? `After this step: ${counted(this.count, 'piece')}`
        : 'After this step: data by chip',
    );
  }

  label(painter, boxes, followed) {
    const line = lineHeight();
    const every = (size, room) => 2 ** Math.max(0, Math.ceil(Math.log2(room / size)));
    for (let column = 0; column < this.columns; column += every(this.width, line))
      painter.text(column, this.left + (column + 0.5) * this.width, line / 2, {align: 'center'});
    for (let chip = 0; chip < this.chips; chip += every(this.height, 0.7 * line)) {
      painter.text(`chip ${chip}`, this.left - 4, line + (chip + 0.5) * this.height, {
        align: 'right',
        colour: chip === followed ? FOLLOWED : COLOURS.muted,
      });
    }
    if (!this.reduces || this.width < 0.85 * line || this.height < 0.75 * line) return;
    for (const {x, y, has} of boxes) {
      painter.text(has.length, x + this.width / 2 - 1, y + this.height / 2, {
        align: 'center',
        colour: has.length === this.whole ? COLOURS.white : COLOURS.ink,
      });
    }
  }
}
