import { parseRange, RANGE_FIX } from '../csv/version-range';
import * as read from '../synth/prop-reader';

// The readers that several of these constructs share.

export const range = read.satisfying((value) => parseRange(value) !== undefined, RANGE_FIX);
export const priority = read.wholeNumber(-read.LARGEST_INT32 - 1, read.LARGEST_INT32);
export const minutes = read.wholeNumber(1, read.LARGEST_INT32);

/** How an error calls a name that the user did not give. */
export const NAME_FROM_ID = 'name, which defaults to the id,';
