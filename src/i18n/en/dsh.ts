export const dsh = {
  "dsh.badSettings": (names: string) =>
    `dsweb's config in cordis.patch.yml has invalid keys or values: ${names}. It takes from, attach, profile and site as strings, and demo as a boolean.`,
  "dsh.noOwnLogin": "This source of chats does not use dsweb's own login.",
};
