/* printf is built in, and a device has no files. */
#pragma once
#include <stddef.h>
