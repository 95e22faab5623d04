/** Numbers at which lengths, counts and offsets go wrong. */
const EDGES = [
  0, 1, 2, 7, 8, 0x7f, 0x80, 0xff, 0x100, 0x3fff, 0x7fff, 0x8000, 0xffff, 0x7fffffff, 0xfffffff0, 0xffffffff,
];
/** Signs that mean something in one of the text formats. */
const SIGNS = [
  ..."\"'\\,;|/\t\n\r []{}<>&=#:@.-_0\0",
  ...[
    "\r\n",
    '""',
    " > ",
    "&#0;",
    "&#x1;",
    "&amp;",
    "<![CDATA[",
    "<!--",
    "\ufeff",
    "\u0301",
    "İ",
    "ß",
    "🦢",
    "1e999",
    "-1",
  ],
  ...["null", "[]", "{}", "__proto__", "constructor", "<?xpacket end", "darktable|"],
];

/** A few of the changes that damaged disks, broken writers and careless editors make, drawn from `random`. */
export function mutated(seeds: Buffer[], random: () => number, isText: boolean): Buffer {
  const below = (count: number) => Math.floor(random() * count);
  const oneOf = <Item>(items: Item[]) => items[below(items.length)];
  let bytes = Buffer.from(oneOf(seeds));
  const splice = (at: number, length: number, piece: Uint8Array | string) => {
    bytes = Buffer.concat([bytes.subarray(0, at), Buffer.from(piece), bytes.subarray(at + length)]);
  };
  const sliceOf = (from: Buffer, at = below(from.length)) => from.subarray(at, at + 1 + below(oneOf([4, 16, 200])));
  const anywhere = [
    (at: number) => splice(at, 1 + below(oneOf([2, 40])), ""),
    (at: number) => splice(at, 0, sliceOf(oneOf(seeds))),
    (at: number) => splice(at, 0, Buffer.concat(Array(oneOf([2, 20, 2_000])).fill(sliceOf(bytes, at)))),
    (at: number) => below(3) === 0 && splice(at, bytes.length, ""),
  ];
  const inText = [(at: number) => splice(at, below(2), oneOf(SIGNS))];
  const inBinary = [
    (at: number) => splice(at, 1, Buffer.of(bytes[at] ^ (1 << below(8)))),
    (at: number) => splice(at, 1, Buffer.of(bytes[at] + below(9) - 4)),
    (at: number) => {
      const number = Buffer.alloc(4);
      number.writeUInt32BE(oneOf(EDGES));
      const field = number.subarray(oneOf([0, 2, 3]));
      splice(at, field.length, below(2) ? field : field.reverse());
    },
  ];
  // Changes in place leave a binary file's offsets right, and so reach further into its reader.
  const changes = [
    ...anywhere,
    ...Array(4)
      .fill(isText ? inText : inBinary)
      .flat(),
  ];
  for (let left = 1 + below(4); left > 0; left--) oneOf(changes)(below(Math.min(bytes.length, oneOf([300, Infinity]))));
  return bytes;
}
