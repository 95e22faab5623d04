export const numeral = (value: number) => value.toLocaleString("en");

/** "1 picture", "2,000 pictures". */
export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${numeral(count)} ${count === 1 ? noun : plural}`;
