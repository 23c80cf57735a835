import { parseRange, RANGE_FIX } from '../csv/version-range';
import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE } from '../manifest/names';
import * as read from '../operator/prop-reader';

// The readers that several of these constructs share.

export const dnsLabel = read.formatted(DNS_LABEL);
export const objectName = read.formatted(DNS_SUBDOMAIN);
export const labels = read.mapOf(read.formatted(LABEL_KEY), read.formatted(LABEL_VALUE));
export const annotations = read.mapOf(read.formatted(LABEL_KEY), read.text);
export const nodes = read.valueWith('_usedBy', 'Give a NodeTarget.');
export const range = read.satisfying((value) => parseRange(value) !== undefined, RANGE_FIX);
export const priority = read.wholeNumber(-(2 ** 31), 2 ** 31 - 1);
export const minutes = read.wholeNumber(1, 2 ** 31 - 1);
