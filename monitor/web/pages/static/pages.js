// Every page works without these scripts. Each one adds a comfort, and says which.

import "./keys.js";
import "./labelling.js";
import "./live.js";
import "./scrolling.js";
