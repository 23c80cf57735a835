import { countsAsImage, Evidence } from './evidence';
import { parseReference } from './reference';

/** A part of a string that may be an image. */
export interface Candidate {
  readonly text: string;
  readonly start: number;
  /** The flag whose value it is. */
  readonly flag?: string;
}

const FLAG_WITH_VALUE = /(?<=^|\s)(--?[\w.-]+)(=["']?)([^\s"';]+)(?=["']?(?:[\s;]|$))/g;
const LIST_ITEM = /([\w.-]+=)?([^\s,;]+)/g;

/** The value of each `--flag=` in a command line. */
export function flagValues(text: string): Candidate[] {
  return [...text.matchAll(FLAG_WITH_VALUE)].map(({ 1: flag, 2: equals, 3: value, index }) => ({
    text: value,
    start: index + flag.length + equals.length,
    flag,
  }));
}

/** The images of a list such as `3.9=a.io/x:1, 4.0=a.io/x:2`. None, unless every item has a host and a version. */
export function listedImages(text: string): Candidate[] {
  const items: Candidate[] = [];
  for (const { 1: label = '', 2: value, index } of text.matchAll(LIST_ITEM)) {
    const reference = parseReference(value);
    if (!reference || !countsAsImage(reference, Evidence.NONE)) return [];
    items.push({ text: value, start: index + label.length });
  }
  return items;
}
