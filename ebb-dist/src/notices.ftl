Ebb uses the libraries below. Their licences cover them, and not Ebb.
The executable jars hold them all. The jar that applications depend on holds
those that are under dev/ebb/shaded in it.

A folder beside this file has the licence texts and notices of the library it
is named after. Apache-2.0.txt is the text for those under that licence that
bring none. zstd-jni contains Zstandard, which is under BSD-3-Clause.

<#list dependencyMap as entry>
<#assign library = entry.getKey()/>
${library.groupId}:${library.artifactId}:${library.version}
    ${entry.getValue()?join(" or ")}<#if library.url??>, ${library.url}</#if>
</#list>
