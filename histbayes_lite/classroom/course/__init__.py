"""From lesson sources to notebooks, demos, coursework and the site."""
