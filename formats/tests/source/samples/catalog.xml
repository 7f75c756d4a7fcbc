<?xml version="1.0" encoding="UTF-8"?>
<!-- A catalog. -->
<catalog xmlns:shop="urn:shop" year="2024">
  <book id="first" shop:price='12 &amp; up'>
    <title>Rivers (and lakes</title>
    <notes>Some <b>bold</b> text &lt; here<![CDATA[ <raw> ]]></notes>
    <cover/>
  </book>
  <book id="second"><title>Hills</title></book>
</catalog>
