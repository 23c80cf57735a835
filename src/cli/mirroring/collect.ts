export { APP_FLAG, collect } from '../run-app';
