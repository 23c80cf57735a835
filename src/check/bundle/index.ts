import { BundleContents } from '../../csv/bundle-contents';
import { Rule } from '../rule';

export const BUNDLE_RULES: Rule<BundleContents>[] = [];
