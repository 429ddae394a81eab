/** The version in package.json. The build replaces this identifier with a string literal. */
declare const DSWEB_VERSION: string;
