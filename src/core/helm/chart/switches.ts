import { groupOf } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { OperatorModel, supportedModesOf } from '../../operator/model';
import { action, Chooser, goText, when } from './template';
import { ChartValues } from './values';
import { Variant } from './variants';

const SOURCE = '$.Values.certificates.source';
const WATCH_FORMS = { all: '["*"]', own: "the release's own namespace", listed: 'a list of other namespaces' };

/** The named templates that the others include. */
export function helpersOf(chart: string, [first]: readonly Variant[]): string {
  return String.raw`{{/* An image from its values, their name, and the tag and digest that the chart came with. */}}
{{- define "${chart}.image" -}}
{{- $image := index . 0 -}}
{{- if and $image.digest (eq $image.digest (index . 3)) (ne (default "" $image.tag) (index . 2)) -}}
{{- fail (printf "%[1]s.tag has changed, but the cluster would still pull %[1]s.digest. Set that too, or to \"\"." (index . 1)) -}}
{{- end -}}
{{- required (printf "%s.repository is missing." (index . 1)) $image.repository -}}
{{- with $image.tag }}:{{ . }}{{ end }}{{ with $image.digest }}@{{ . }}{{ end -}}
{{- end }}

{{/* A value as text. A number is written in full, and not as 1e+07. */}}
{{- define "${chart}.text" -}}
{{- if kindIs "string" . }}{{ . }}{{ else }}{{ toJson . }}{{ end -}}
{{- end }}

{{/* Not empty when a list has an item of a name. */}}
{{- define "${chart}.hasName" -}}
{{- $name := index . 1 }}{{ range index . 0 }}{{ if eq .name $name }}true{{ end }}{{ end -}}
{{- end }}

{{/* The namespaces that watchNamespaces names, in order, with commas. */}}
{{- define "${chart}.watched" -}}
{{- .Values.watchNamespaces | default list | uniq | sortAlpha | join "," -}}
{{- end }}

{{/* What the operator watches: all, own, listed, or the fixed list that it is shipped with. */}}
{{- define "${chart}.watch" -}}
{{- $watched := include "${chart}.watched" . -}}
{{- if not $watched }}${first.watch}{{ else if eq $watched "*" }}all{{ else if eq $watched .Release.Namespace }}own{{ else }}listed{{ end -}}
{{- end }}

{{/* The CA's certificate in base64, however it was given. */}}
{{- define "${chart}.caBundle" -}}
{{- $given := .Values.certificates.caBundle | default "" -}}
{{- if contains "-----BEGIN " $given }}{{ b64enc $given }}{{ else }}{{ nospace $given }}{{ end -}}
{{- end }}
`;
}

export function watchedList(chart: string): string {
  return `(include "${chart}.watched" $ | splitList ",")`;
}

/** What the tokens of the variants stand for. */
export function variantExpressions(chart: string): [token: string, expression: string][] {
  return [
    ['namespace', '$.Release.Namespace'],
    ['watched', `(include "${chart}.watched" $)`],
    ['each', '$namespace'],
    ['secret', '$.Values.certificates.secretName'],
    ['ca', `(include "${chart}.caBundle" $)`],
  ];
}

/** Tests only the value that tells the variants apart, and both where neither does alone. */
export function chooserOf(chart: string): Chooser<Variant> {
  const watch = `(include "${chart}.watch" $)`;
  const tests: [expression: string, keyOf: (variant: Variant) => string][] = [
    [watch, (variant) => variant.watch],
    [SOURCE, (variant) => variant.certificates!],
    [`(print ${watch} "/" ${SOURCE})`, (variant) => `${variant.watch}/${variant.certificates}`],
  ];
  return (chosen, among) => {
    const [expression, keyOf] = tests.find(([, key]) =>
      among.every((variant) => chosen.includes(variant) || !chosen.some((one) => key(one) === key(variant))),
    )!;
    return `eq ${expression} ${[...new Set(chosen.map(keyOf))].map(goText).join(' ')}`;
  };
}

/** Declares the values that choose a variant, and returns the lines that refuse a choice that cannot work. */
export function declareSwitches(
  values: ChartValues,
  chart: string,
  model: OperatorModel,
  variants: readonly Variant[],
): string[] {
  return [...declareWatch(values, chart, model, variants), ...declareCertificates(values, variants)];
}

function declareWatch(
  values: ChartValues,
  chart: string,
  model: OperatorModel,
  variants: readonly Variant[],
): string[] {
  const forms = [...new Set(variants.map(({ watch }) => watch))];
  const possible = Object.entries(WATCH_FORMS).filter(([form]) => forms.includes(form as Variant['watch']));
  const takes = `It takes ${possible.map(([, text]) => text).join(', or ') || 'no other'}.`;
  const byDefault = {
    all: 'all of them',
    own: "the release's own",
    listed: '',
    shipped: 'those that it is shipped with',
  };
  values.declare({
    path: ['watchNamespaces'],
    description: `The namespaces that the operator watches; empty means ${byDefault[forms[0]]}. ${takes}`,
    schema: {
      type: ['array', 'null'],
      items: { type: 'string', pattern: '^(\\*|[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$' },
    },
    initial: [],
  });
  const [list, watch] = [watchedList(chart), `(include "${chart}.watch" $)`];
  const isListed = `(eq ${watch} "listed")`;
  const lacks = (mode: string): boolean => !supportedModesOf(model.csv).includes(mode);
  const refusals: [applies: boolean, condition: string, fault: string][] = [
    [true, `and ${isListed} (has "*" ${list})`, 'has "*" beside other namespaces. Keep one or the other.'],
    [true, `not (eq ${watch} ${forms.map(goText).join(' ')})`, `names what this operator cannot watch. ${takes}`],
    [
      lacks('SingleNamespace'),
      `and ${isListed} (eq (len ${list}) 1)`,
      'names one other namespace, which this operator does not support. Name several.',
    ],
    [
      lacks('MultiNamespace'),
      `and ${isListed} (gt (len ${list}) 1)`,
      'names several namespaces, which this operator does not support. Name one.',
    ],
    [
      lacks('OwnNamespace'),
      `and ${isListed} (has $.Release.Namespace ${list})`,
      "names the release's own namespace, which this operator does not support. Remove it.",
    ],
  ];
  return refusals
    .filter(([applies]) => applies)
    .map(([, condition, fault]) => failing(condition, `watchNamespaces ${fault}`));
}

function declareCertificates(values: ChartValues, variants: readonly Variant[]): string[] {
  const sources = [...new Set(variants.flatMap(({ certificates }) => certificates ?? []))];
  const needsCertManager = variants.filter(({ objects }) => {
    const groups = objects.map(({ object }) => (isCrd(object) ? `own ${object.spec?.group}` : groupOf(object)));
    return groups.includes('cert-manager.io') && !groups.includes('own cert-manager.io');
  });
  // Only a render against a cluster knows kinds, so this never fails `helm template`.
  const isMissing =
    '($.Capabilities.APIVersions.Has "apps/v1/Deployment") (not ($.Capabilities.APIVersions.Has "cert-manager.io/v1"))';
  const missing = 'The cluster lacks cert-manager, which this chart needs for its certificates. Install that first';
  if (sources.length === 0) return needsCertManager.length > 0 ? [failing(`and ${isMissing}`, `${missing}.`)] : [];

  const declare = (name: string, description: string, schema: object, initial: string): string =>
    values.declare({ path: ['certificates', name], description, schema, initial });
  declare('source', `What gives the webhooks their certificate: ${sources.join(', ')}.`, { enum: sources }, sources[0]);
  const secret = declare(
    'secretName',
    'For the source "secret": a Secret of yours with tls.crt and tls.key.',
    { type: 'string' },
    '',
  );
  const ca = declare(
    'caBundle',
    'For the source "secret": the certificate of its CA, as PEM or that in base64.',
    { type: 'string' },
    '',
  );
  const isSecret = `(eq ${SOURCE} "secret")`;
  const users = [...new Set(needsCertManager.map(({ certificates }) => goText(certificates!)))];
  // Another Certificate, such as one for metrics, needs it whatever the source.
  const others = sources.filter((source) => !users.includes(goText(source)));
  const orElse = others.length > 0 ? `, or change certificates.source to ${others.join(' or ')}` : '';
  const decoded = `(ternary (${ca} | default "") (${ca} | default "" | nospace | b64dec) (contains "-----BEGIN " (${ca} | default "")))`;
  return [
    failing(`not ${SOURCE}`, `certificates.source is missing. Use one of ${sources.join(', ')}.`),
    failing(
      `and ${isSecret} (not (and ${secret} ${ca}))`,
      'certificates.source is "secret", so set certificates.secretName and certificates.caBundle.',
    ),
    failing(
      `and (not ${isSecret}) (or ${secret} ${ca})`,
      'certificates.secretName and certificates.caBundle have no effect. Set certificates.source to "secret", or remove them.',
    ),
    failing(
      `contains "PRIVATE KEY-----" ${decoded}`,
      "certificates.caBundle holds a private key. Give only the CA's certificate.",
    ),
    failing(
      `and ${ca} (not (contains "-----BEGIN CERTIFICATE" ${decoded}))`,
      "certificates.caBundle is no certificate. Give the CA's, as PEM or that in base64.",
    ),
    ...(users.length > 0
      ? [failing(`and (eq ${SOURCE} ${users.join(' ')}) ${isMissing}`, `${missing}${orElse}.`)]
      : []),
  ];
}

function failing(condition: string, fault: string): string {
  return when(0, condition, action(0, `fail ${goText(fault)}`));
}
