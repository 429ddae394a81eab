/** Whether `hostname`, without a port, is `localhost`, an IPv4 address in 127.0.0.0/8 or `[::1]`. */
export const isLoopbackHost = (hostname: string): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/i.test(hostname);
