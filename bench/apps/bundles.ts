import * as path from 'node:path';
import { App } from 'cdk8s';
import { Bundle, OperatorDefinition } from 'cdk8s-operator-kit';

const folders: string[] = JSON.parse(process.argv[2]);
const app = new App();
for (const folder of folders) {
  const name = path.basename(folder);
  new Bundle(app, name, { definition: OperatorDefinition.fromBundle(folder) }).write(path.join(app.outdir, name));
}
