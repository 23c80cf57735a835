import type { k8s } from 'cdk8s-plus-27';

/** What the API server asks of a webhook. */
export enum WebhookType {
  /** Whether to accept an object. */
  VALIDATING = 'ValidatingAdmissionWebhook',
  /** How to change an object before it is stored. */
  MUTATING = 'MutatingAdmissionWebhook',
  /** To convert a custom resource between the versions of its CRD. */
  CONVERSION = 'ConversionWebhook',
}

/** What happens to a request when its webhook does not answer. */
export enum FailurePolicy {
  /** The request is refused. */
  FAIL = 'Fail',
  /** The request goes on. */
  IGNORE = 'Ignore',
}

/** A webhook that the operator serves over TLS, with its certificate in `/tmp/k8s-webhook-server/serving-certs`. */
export interface Webhook {
  /** Validating, mutating or conversion. */
  readonly type: WebhookType;

  /** A name of three or more parts, such as `vindex.search.example.com`. */
  readonly name: string;

  /** The URL path that the operator serves it at, such as `/validate-index`. */
  readonly path: string;

  /**
   * The port that the operator listens on.
   *
   * @default 9443
   */
  readonly port?: number;

  /**
   * The requests to send. A validating or mutating webhook needs at least one rule.
   *
   * @default - none, as a conversion webhook has
   */
  readonly rules?: k8s.RuleWithOperations[];

  /**
   * The CRDs to convert, by name. A conversion webhook needs at least one.
   *
   * @default - none, as a validating or mutating webhook has
   */
  readonly conversionCrds?: string[];

  /**
   * What happens when the webhook does not answer.
   *
   * @default FailurePolicy.FAIL
   */
  readonly failurePolicy?: FailurePolicy;

  /**
   * Send only objects with these labels.
   *
   * @default - every object that the rules match
   */
  readonly objectSelector?: k8s.LabelSelector;

  /**
   * How long the API server waits, from 1 to 30.
   *
   * @default 10
   */
  readonly timeoutSeconds?: number;

  /**
   * `NoneOnDryRun` if the webhook changes other objects, except in a dry run.
   *
   * @default "None"
   */
  readonly sideEffects?: string;

  /**
   * `Exact` to send only requests for the versions that the rules name.
   *
   * @default "Equivalent"
   */
  readonly matchPolicy?: string;

  /**
   * `IfNeeded` to call a mutating webhook again when a later one changes the object.
   *
   * @default "Never"
   */
  readonly reinvocationPolicy?: string;

  /**
   * The versions of AdmissionReview, or ConversionReview, that the operator reads.
   *
   * @default ["v1"]
   */
  readonly admissionReviewVersions?: string[];
}
