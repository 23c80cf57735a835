import * as fs from 'node:fs';
import { OperatorDefinition } from '../../src/constructs/operator';
import { identityOf } from '../../src/core/kube/object';
import { readBundle } from '../../src/core/olm/bundle/read';
import { fieldsOf, isCsvStruct } from '../../src/core/operator/schema/conform';
import { readObjects } from '../../src/core/yaml/read';
import { csvOf, install } from '../constructs/operator/fixtures';
import { reference } from '../support/files';
import { captureWarnings } from '../support/synth';

captureWarnings();

const INSTALLERS = [
  ...fs
    .readdirSync(reference('intel/operator'))
    .filter((name) => /^v[\d.]+\.yaml$/.test(name))
    .map((name) => `intel/operator/${name}`),
  'codeflare/v0.2.3/install.yaml',
  'codeflare/v1.16.0/install.yaml',
];

test.each(INSTALLERS)('%s installs as the objects that it holds', (file) => {
  const byIdentity = (objects: any[]) =>
    Object.fromEntries(
      objects.map(({ status: _, metadata: { creationTimestamp: __, ...metadata }, ...object }) => [
        identityOf({ ...object, metadata }),
        { ...object, metadata },
      ]),
    );
  const objects = install(OperatorDefinition.fromManifests(reference(file)), { createNamespace: true });
  expect(byIdentity(objects)).toEqual(byIdentity(readObjects(reference(file)).map(({ object }) => object)));
});

test.each(['v0.2.3', 'v1.16.0'])(
  "CodeFlare %s's manifests fold into the rules and webhooks of its published CSV",
  (version) => {
    const summary = ({ spec }: any) => ({
      permissions: spec.install.spec.permissions,
      clusterPermissions: spec.install.spec.clusterPermissions,
      webhooks: Object.fromEntries(
        (spec.webhookdefinitions ?? []).map((webhook: any) => [webhook.generateName, webhook]),
      ),
    });
    const folded = csvOf(OperatorDefinition.fromManifests(reference('codeflare', version, 'install.yaml')));
    expect(summary(folded)).toEqual(summary(readBundle(reference('codeflare', version, 'bundle')).csv.object));
  },
);

test("the table of a CSV's fields agrees with OLM's CRD on names, types and what is required", () => {
  const [{ object: crd }] = readObjects(reference('olm/olm-crds/v0/operators.coreos.com_clusterserviceversions.yaml'));
  const scalars = {
    '': 'string',
    text: 'string',
    bytes: 'string',
    bool: 'boolean',
    flag: 'boolean',
    int: 'integer',
    count: 'integer',
  };
  const compare = (type: string, schema: any, path: string): void => {
    if (type === 'any' || type === 'PodMetadata') return;
    if (type.endsWith('[]')) return compare(type.slice(0, -2), schema.items, path);
    if (type.endsWith('{}')) return compare(type.slice(0, -2), schema.additionalProperties, path);
    if (!isCsvStruct(type)) return expect([path, schema.type]).toEqual([path, scalars[type as keyof typeof scalars]]);
    const fields = [...fieldsOf(type)];
    const required = (schema.required ?? []).filter((name: string) => schema.properties[name].default === undefined);
    expect([path, fields.map(([name]) => name).sort()]).toEqual([path, Object.keys(schema.properties).sort()]);
    expect([
      path,
      fields
        .filter(([, field]) => field.isRequired)
        .map(([name]) => name)
        .sort(),
    ]).toEqual([path, required.sort()]);
    for (const [name, field] of fields) compare(field.type, schema.properties[name], `${path}.${name}`);
  };
  compare('CsvSpec', crd.spec.versions[0].schema.openAPIV3Schema.properties.spec, 'spec');
});
