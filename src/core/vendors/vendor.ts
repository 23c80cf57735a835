import { RuleVendor } from '../check/rule';
import { UpgradeVendor } from '../diff/vendor';
import { ImageVendor } from '../image/vendor';
import { OperandVendor } from '../kube/object-set';

/** All that generic code may know of a system. */
export interface Vendor extends OperandVendor, ImageVendor, RuleVendor, UpgradeVendor {
  readonly name: string;
  /** As `Kind.group`, for when the CRDs are not among the objects. */
  readonly clusterScopedKinds?: readonly string[];
}
