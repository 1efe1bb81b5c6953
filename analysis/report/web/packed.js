// Reads the numbers that page/packed.c wrote.

const LETTER_VALUES = new Uint8Array(128);
[...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'].forEach((letter, value) => {
  LETTER_VALUES[letter.charCodeAt(0)] = value;
});

export class Unpacker {
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  get hasMore() {
    return this.at < this.text.length;
  }

  // Shifting is quicker, but serves only up to 30 bits.
  next() {
    let number = 0;
    for (let bits = 0; ; bits += 5) {
      const value = LETTER_VALUES[this.text.charCodeAt(this.at++)];
      number += bits < 30 ? (value & 31) << bits : (value & 31) * 2 ** bits;
      if (!(value & 32)) return number;
    }
  }

  signed() {
    const number = this.next();
    return number % 2 ? -(number + 1) / 2 : number / 2;
  }
}

// Everything in `text`, each item as `read` takes it.
export function unpackAll(text, read) {
  const items = [];
  for (const input = new Unpacker(text); input.hasMore;) items.push(read(input));
  return items;
}
