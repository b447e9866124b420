"""Control charts of a property, a parameter or a formula."""
