/** How a console shows one of the kinds that the operator owns. */
export interface OwnedApi {
  /** The kind of one of the definition's CRDs. */
  readonly kind: string;

  /**
   * The version that this describes.
   *
   * @default - every served version
   */
  readonly version?: string;

  /**
   * The name that a console shows.
   *
   * @default - the kind
   */
  readonly displayName?: string;

  /**
   * What the kind is for.
   *
   * @default - the description in the CRD's schema
   */
  readonly description?: string;

  /**
   * How to show fields of `spec`.
   *
   * @default - as the schema gives them
   */
  readonly specDescriptors?: FieldDescriptor[];

  /**
   * How to show fields of `status`.
   *
   * @default - as the schema gives them
   */
  readonly statusDescriptors?: FieldDescriptor[];
}

/** How a console shows one field of a custom resource. */
export interface FieldDescriptor {
  /** The field, below `spec` or `status`, such as `storage.size`. */
  readonly path: string;

  /**
   * The field's label.
   *
   * @default - made from its name
   */
  readonly displayName?: string;

  /**
   * The field's help text.
   *
   * @default - the schema's
   */
  readonly description?: string;

  /**
   * The `x-descriptors` that choose its widget, such as `urn:alm:descriptor:com.tectonic.ui:podCount`.
   *
   * @default - the console chooses by the field's type
   */
  readonly xDescriptors?: string[];
}

/** A kind that another operator owns. OLM starts this operator only once the cluster has it. */
export interface RequiredApi {
  /** The CRD's name, such as `certificates.cert-manager.io`. */
  readonly name: string;

  /** The version that the operator uses. */
  readonly version: string;

  /** The CRD's kind. */
  readonly kind: string;

  /**
   * The name that a console shows.
   *
   * @default - the kind
   */
  readonly displayName?: string;

  /**
   * What the operator needs it for.
   *
   * @default - no description
   */
  readonly description?: string;
}
